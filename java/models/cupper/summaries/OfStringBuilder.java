package cupper.summaries;

/** The methods that the static analysis has no summary of, in terms of those that it has. */
final class OfStringBuilder {
    private OfStringBuilder() {}

    static StringBuilder append(StringBuilder self, CharSequence text, int start, int end) {
        if (Abstract.mayBeOwn(text)) throw Abstract.giveUp();
        return self.append((text == null ? "null" : text).subSequence(start, end).toString());
    }
}
