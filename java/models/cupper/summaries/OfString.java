package cupper.summaries;

final class OfString {
    private OfString() {}

    static String join(CharSequence delimiter, Iterable<? extends CharSequence> parts) {
        delimiter.toString();
        for (CharSequence part : parts) String.valueOf(part).length();
        return Abstract.anyString();
    }
}
