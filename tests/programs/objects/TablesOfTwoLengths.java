// no-runtime-exception: unknown unsupported exploration is disabled
// entry: TablesOfTwoLengths.code
// disable: exploration,static-analysis,induction,summaries
public class TablesOfTwoLengths {
    private static final int[] PLAIN = new int[128];
    private static int[] chosen = PLAIN.clone();

    public static void reset() { chosen = new int[127]; }

    public static int code(char c) { return c < 128 ? chosen[c] : 0; }
}
