package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.io.IOException;

/** What the summaries of input and output streams, readers and writers have in common. */
final class Streams {
    private Streams() {}

    /** One that no client has given may wrap the program's own. */
    static void use(Object stream) {
        if (mayBeUnknown(stream)) throw giveUp();
        mayFail(IOException.class);
    }

    static void write(Object stream) {
        use(stream);
        // An appendable may be a builder.
        lengthen(stream);
    }

    static void checkSlice(int length, int offset, int count) {
        if (offset < 0 || count < 0 || count > length - offset) throw fail(IndexOutOfBoundsException.class);
    }
}
