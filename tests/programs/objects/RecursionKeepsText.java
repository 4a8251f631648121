// no-runtime-exception: safe class-invariants
// entry: RecursionKeepsText.last
// disable: exploration,static-analysis,induction,summaries
public class RecursionKeepsText {
    public static char last(StringBuilder text, int depth) {
        int length = text.length();
        if (depth > 0) last(text, depth - 1);
        char last = length == 0 ? ' ' : text.charAt(length - 1);
        return last;
    }
}
