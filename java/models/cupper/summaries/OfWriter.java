package cupper.summaries;

import java.io.Writer;

final class OfWriter {
    private OfWriter() {}

    static void write(Writer self, int character) {
        Streams.write(self);
    }

    static void write(Writer self, char[] text) {
        write(self, text, 0, text.length);
    }

    static void write(Writer self, char[] text, int offset, int count) {
        Streams.write(self);
        Streams.checkSlice(text.length, offset, count);
    }

    static void write(Writer self, String text) {
        write(self, text, 0, text.length());
    }

    static void write(Writer self, String text, int offset, int count) {
        Streams.write(self);
        Streams.checkSlice(text.length(), offset, count);
    }

    static void flush(Writer self) {
        Streams.use(self);
    }

    static void close(Writer self) {
        Streams.use(self);
    }
}
