package cupper.summaries;

final class OfAppendable {
    private OfAppendable() {}

    static Appendable append(Appendable self, char character) {
        Streams.write(self);
        return self;
    }

    static Appendable append(Appendable self, CharSequence text) {
        return append(self, text, 0, text == null ? 0 : text.length());
    }

    static Appendable append(Appendable self, CharSequence text, int start, int end) {
        Streams.write(self);
        if (Abstract.mayBeOwn(text)) throw Abstract.giveUp();
        if (start < 0 || start > end || end > (text == null ? "null" : text).length()) {
            throw Abstract.fail(IndexOutOfBoundsException.class);
        }
        return self;
    }
}
