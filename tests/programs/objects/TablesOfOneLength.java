// no-runtime-exception: safe class-invariants
// entry: TablesOfOneLength.code
// disable: exploration,static-analysis,induction,summaries
public class TablesOfOneLength {
    private static final int[] PLAIN = new int[128];
    private static int[] chosen = PLAIN.clone();

    public static void reset() { chosen = new int[128]; }

    public static int code(char c) { return c < 128 ? chosen[c] : 0; }
}
