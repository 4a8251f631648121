package cupper.summaries;

import static cupper.summaries.Abstract.*;

/** Text that is an input, of whatever class. */
final class OfCharSequence {
    private OfCharSequence() {}

    static int length(CharSequence self) {
        return textLength(self);
    }

    static char charAt(CharSequence self, int index) {
        if (index < 0 || index >= textLength(self)) throw fail(IndexOutOfBoundsException.class);
        return (char) anyInt();
    }

    static CharSequence subSequence(CharSequence self, int start, int end) {
        if (start < 0 || start > end || end > textLength(self)) throw fail(IndexOutOfBoundsException.class);
        CharSequence part = anyText();
        if (textLength(part) != end - start) throw impossible();
        return part;
    }

    static String toString(CharSequence self) {
        String text = anyString();
        if (text.length() != textLength(self)) throw impossible();
        return text;
    }
}
