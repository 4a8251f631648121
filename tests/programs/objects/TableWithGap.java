// no-runtime-exception: unknown unsupported exploration is disabled
// entry: TableWithGap.width
// disable: exploration,static-analysis,induction,summaries
public class TableWithGap {
    private static final String[] NAMES = {"even", "odd"};

    public static void forget() { NAMES[1] = null; }
    public static int width(int number) { return NAMES[number & 1].length(); }
}
