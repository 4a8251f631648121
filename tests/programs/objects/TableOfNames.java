// no-runtime-exception: safe class-invariants
// entry: TableOfNames.width
// disable: exploration,static-analysis,induction,summaries
public class TableOfNames {
    private static final String[] NAMES = {"even", "odd"};

    public static int width(int number) { return NAMES[number & 1].length(); }
}
