package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.io.Reader;

final class OfReader {
    private OfReader() {}

    static int read(Reader self) {
        Streams.use(self);
        return between(-1, 0xFFFF);
    }

    static int read(Reader self, char[] buffer) {
        return read(self, buffer, 0, buffer.length);
    }

    static int read(Reader self, char[] buffer, int offset, int count) {
        Streams.use(self);
        Streams.checkSlice(buffer.length, offset, count);
        overwrite(buffer);
        Streams.use(self);
        return between(-1, count);
    }

    static void close(Reader self) {
        Streams.use(self);
    }
}
