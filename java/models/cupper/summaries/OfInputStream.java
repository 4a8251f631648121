package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.io.InputStream;

final class OfInputStream {
    private OfInputStream() {}

    static int read(InputStream self) {
        Streams.use(self);
        return between(-1, 0xFF);
    }

    static int read(InputStream self, byte[] buffer) {
        return read(self, buffer, 0, buffer.length);
    }

    static int read(InputStream self, byte[] buffer, int offset, int count) {
        Streams.use(self);
        Streams.checkSlice(buffer.length, offset, count);
        overwrite(buffer);
        Streams.use(self);
        return between(-1, count);
    }

    static int available(InputStream self) {
        Streams.use(self);
        return between(0, Integer.MAX_VALUE);
    }

    static void close(InputStream self) {
        Streams.use(self);
    }
}
