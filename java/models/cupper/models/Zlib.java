package cupper.models;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** The natives of {@code Deflater} and {@code Inflater}. A stream's address is one more than its place in a list. */
final class Zlib {
    private static final int FINISH = 4;
    private static final List<Zlib> STREAMS = new ArrayList<>();

    private final boolean isRaw;
    private int level;
    private final ByteArrayOutputStream input = new ByteArrayOutputStream();
    /** All that the input has become so far, and how much of that has been handed out. */
    private byte[] output = {};
    private int given;
    private boolean hasEnded;

    private Zlib(boolean isRaw, int level) {
        this.isRaw = isRaw;
        this.level = level;
    }

    private static native byte[] compress(byte[] input, int level, boolean isRaw);

    private static native byte[] decompress(byte[] input, boolean isRaw, int[] end) throws DataFormatException;

    static long init(boolean isRaw) {
        return init(Deflater.DEFAULT_COMPRESSION, Deflater.DEFAULT_STRATEGY, isRaw);
    }

    static long init(int level, int strategy, boolean isRaw) {
        if (level < Deflater.DEFAULT_COMPRESSION || level > Deflater.BEST_COMPRESSION) {
            throw new IllegalArgumentException();
        }
        STREAMS.add(new Zlib(isRaw, level));
        return STREAMS.size();
    }

    static void reset(long address) {
        Zlib old = at(address);
        STREAMS.set((int) address - 1, new Zlib(old.isRaw, old.level));
    }

    static void end(long address) {
        STREAMS.set((int) address - 1, null);
    }

    private static Zlib at(long address) {
        return STREAMS.get((int) address - 1);
    }

    static long deflateBytesBytes(
            Deflater deflater, long address, byte[] in, int from, int length, byte[] out, int to, int room, int flush,
            int parameters) {
        Zlib stream = at(address);
        boolean isChanged = (parameters & 1) != 0;
        if (flush != Deflater.NO_FLUSH && flush != FINISH || isChanged && ((parameters & 6) != 0 || stream.input.size() > 0)) {
            throw Vm.unsupported("flushing a Deflater, or changing how it works");
        }
        stream.level = isChanged ? parameters >> 3 : stream.level;
        if (stream.hasEnded) {
            return stream.give(0, out, to, room);
        }
        stream.input.write(in, from, length);
        if (flush == FINISH) {
            stream.output = compress(stream.input.toByteArray(), stream.level, stream.isRaw);
            stream.hasEnded = true;
        }
        return stream.give(length, out, to, room);
    }

    /** Like zlib, it leaves some input unread while output is waiting, so that its caller does not ask for more. */
    static long inflateBytesBytes(
            Inflater inflater, long address, byte[] in, int from, int length, byte[] out, int to, int room)
            throws DataFormatException {
        Zlib stream = at(address);
        int known = stream.input.size();
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        all.writeBytes(stream.input.toByteArray());
        all.write(in, from, length);
        int[] end = {-1};
        stream.output = decompress(all.toByteArray(), stream.isRaw, end);
        boolean fits = stream.output.length - stream.given <= room;
        int read = !fits ? 0 : end[0] < 0 ? length : end[0] - known;
        stream.input.write(in, from, read);
        stream.hasEnded = end[0] >= 0;
        return stream.give(read, out, to, room);
    }

    /** The result of both natives: what was read, what was written, and whether the stream is finished. */
    private long give(int read, byte[] out, int to, int room) {
        int written = Math.min(room, output.length - given);
        System.arraycopy(output, given, out, to, written);
        given += written;
        return read | (long) written << 31 | (hasEnded && given == output.length ? 1L << 62 : 0);
    }
}
