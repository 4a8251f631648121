package cupper.host;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayDeque;

/**
 * Replays one run after another, each in its own class loader and thread.
 *
 * <p>The replay's classes use no lambda and no string concatenation, whose first use costs as much as starting a JVM.
 */
public final class ReplayHost {
    private static final long STACK_BYTES = 512L << 20;
    private static final long UNWIND_MILLIS = 100;
    /** A JVM whose heap has grown past this is not kept. */
    private static final long IDLE_HEAP_BYTES = 128L << 20;

    private ReplayHost() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Wire wire = new Wire();
        while (true) {
            System.setIn(new BufferedInputStream(new ByteArrayInputStream(new byte[0])));
            System.setOut(new PrintStream(OutputStream.nullOutputStream()));
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
            ProgramLoader loader = new ProgramLoader(wire);
            Run run = new Run(loader, wire);
            readInputs(wire, run.nondet);
            readInputs(wire, run.clock);
            readInputs(wire, run.random);
            for (int left = wire.in.readInt(); left > 0; left -= 2) {
                run.environment.put((String) readInput(wire), (String) readInput(wire));
            }
            for (int left = wire.in.readInt(); left > 0; left -= 2) {
                System.setProperty((String) readInput(wire), (String) readInput(wire));
            }
            Run.current = run;
            Ending ending = run.start(STACK_BYTES);
            boolean hasUnwound = run.awaitThread(UNWIND_MILLIS);
            loader.close();
            ending.write(wire);
            wire.out.writeBoolean(hasUnwound && Runtime.getRuntime().totalMemory() <= IDLE_HEAP_BYTES);
            wire.out.flush();
        }
    }

    private static void readInputs(Wire wire, ArrayDeque<Object> queue) throws IOException {
        for (int left = wire.in.readInt(); left > 0; left--) {
            queue.add(readInput(wire));
        }
    }

    private static Object readInput(Wire wire) throws IOException {
        int type = wire.in.read();
        if (type == 'T') {
            char[] units = new char[wire.in.readInt()];
            for (int i = 0; i < units.length; i++) {
                units[i] = wire.in.readChar();
            }
            return new String(units);
        }
        long bits = wire.in.readLong();
        return switch (type) {
            case 'Z' -> bits != 0;
            case 'B' -> (byte) bits;
            case 'C' -> (char) bits;
            case 'S' -> (short) bits;
            case 'I' -> (int) bits;
            case 'F' -> Float.intBitsToFloat((int) bits);
            case 'D' -> Double.longBitsToDouble(bits);
            default -> bits;
        };
    }
}
