package cupper.summaries;

import java.io.OutputStream;

final class OfOutputStream {
    private OfOutputStream() {}

    static void write(OutputStream self, int value) {
        Streams.use(self);
    }

    static void write(OutputStream self, byte[] bytes) {
        write(self, bytes, 0, bytes.length);
    }

    static void write(OutputStream self, byte[] bytes, int offset, int count) {
        Streams.use(self);
        Streams.checkSlice(bytes.length, offset, count);
    }

    static void flush(OutputStream self) {
        Streams.use(self);
    }

    static void close(OutputStream self) {
        Streams.use(self);
    }
}
