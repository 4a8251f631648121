// no-runtime-exception: safe class-invariants
// entry: TableOfConstants.digit
// disable: exploration,static-analysis,induction,summaries
public class TableOfConstants {
    private static final char[] DIGITS = {'0', '1', '2', '3', '4', '5', '6', '7'};

    public static char digit(int value) { return DIGITS[value & 7]; }
}
