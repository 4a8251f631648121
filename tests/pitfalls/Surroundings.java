import java.io.BufferedInputStream;
import java.io.BufferedWriter;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;

/** The standard streams, properties, the main thread and stack traces. */
public class Surroundings {
    @Fails
    public static void outputIsAPlainPrintStream() {
        assert System.out.getClass() != PrintStream.class;
    }

    @Fails
    public static void errorsClassHasItsName() {
        assert !System.err.getClass().getName().equals("java.io.PrintStream");
    }

    @Fails
    public static void outputDescribesItself() {
        assert !System.out.toString().startsWith("java.io.");
    }

    @Fails
    public static void inputIsBuffered() {
        assert !(System.in instanceof FilterInputStream);
    }

    @Fails
    public static void inputCanBeCast() {
        try {
            BufferedInputStream.class.cast(System.in);
        } catch (ClassCastException e) {
            return;
        }
        assert false;
    }

    @Fails
    public static void resetWithoutAMark() {
        try {
            System.in.reset();
        } catch (IOException e) {
            assert false;
        }
    }

    @Fails
    public static void subclassSeesTheBuffer() {
        new PrintWriter(System.out) {
            { assert !(out instanceof BufferedWriter); }
        };
    }

    @Fails("0")
    public static void printingCallsToString(int n) {
        System.out.println(new Object() {
            public String toString() { return "" + 1 / n; }
        });
    }

    @Fails
    public static void printingANullText() {
        System.out.print(new Object() {
            public String toString() { return null; }
        });
    }

    @Fails("-1")
    public static void formatOfAnInvalidCodePoint(int n) {
        System.out.printf("%c", n);
    }

    @Fails("1")
    public static void formatLacksAnArgument(int n) {
        System.out.printf("%d %d", n);
    }

    @Fails
    public static void traceAsksForTheCause() {
        new Exception() {
            public Throwable getCause() { throw new IllegalStateException(); }
        }.printStackTrace();
    }

    @Fails
    public static void clearedPropertyIsGone() {
        System.clearProperty("java.version");
        System.getProperty("java.version").length();
    }

    @Fails
    public static void clearedPropertyGivesTheDefault() {
        System.clearProperty("java.specification.version");
        assert !System.getProperty("java.specification.version", "none").equals("none");
    }

    @Fails
    public static void clearedTwice() {
        System.clearProperty("os.name");
        assert System.clearProperty("os.name") != null;
    }

    @Fails
    public static void setAfterClearingReturnsNull() {
        System.clearProperty("user.home");
        assert System.setProperty("user.home", "/") != null;
    }

    @Fails
    public static void clearedNumberIsGone() {
        System.clearProperty("java.specification.version");
        assert Integer.getInteger("java.specification.version") != null;
    }

    @Fails
    public static void separatorIsFixedAtTheStart() {
        System.setProperty("line.separator", "|");
        assert System.lineSeparator().equals("|");
    }

    @Fails("")
    public static void emptyKey(String key) {
        if (key.length() < 1) System.getProperty(key);
    }

    @Fails
    public static void variableMayBeMissing() {
        System.getenv("NO_SUCH_VARIABLE").length();
    }

    @Fails
    public static void waitIsInterruptedWithoutAMessage() {
        Object lock = new Object();
        Thread.currentThread().interrupt();
        synchronized (lock) {
            try {
                lock.wait(1);
            } catch (InterruptedException e) {
                e.getMessage().length();
            }
        }
    }

    @Fails
    public static void sleepClearsTheInterrupt() {
        Thread.currentThread().interrupt();
        try {
            Thread.sleep(0);
        } catch (InterruptedException e) {
            assert Thread.interrupted();
        }
    }

    @Fails
    public static void notifyNeedsTheLock() {
        synchronized (Surroundings.class) {
            new Object().notifyAll();
        }
    }

    @Fails
    public static void frameOfTheJdkHasAVersion() {
        Throwable[] made = {null};
        Optional.of(1).ifPresent(one -> made[0] = new Throwable());
        assert made[0].getStackTrace()[1].getModuleVersion() == null;
    }

    @Fails
    public static void suppressesItself() {
        RuntimeException e = new RuntimeException();
        e.addSuppressed(e);
    }

    @Fails("0")
    public static void randomBoundMustBePositive(int bound) {
        new Random(1).nextInt(bound & 1);
    }

    @Fails
    public static void randomIdentifiersDiffer() {
        assert UUID.randomUUID().equals(UUID.randomUUID());
    }

    @Fails
    public static void processorsAreCounted() {
        assert Runtime.getRuntime().availableProcessors() < 1;
    }
}
