// no-runtime-exception: unknown unsupported exploration is disabled
// entry: RecursionClearsText.last
// disable: exploration,static-analysis,induction,summaries
public class RecursionClearsText {
    public static char last(StringBuilder text, int depth) {
        int length = text.length();
        if (depth > 0) last(text, depth - 1);
        char last = length == 0 ? ' ' : text.charAt(length - 1);
        text.setLength(0);
        return last;
    }
}
