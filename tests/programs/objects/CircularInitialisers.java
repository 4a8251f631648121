// no-runtime-exception: unknown unsupported exploration is disabled
// entry: CircularInitialisers.length
// disable: exploration,static-analysis,induction,summaries
public class CircularInitialisers {
    public static final String EARLY = Other.COPY;
    static final String NAME = "name".trim();

    static class Other { static final String COPY = NAME; }

    public static int length() { return Other.COPY.length(); }
}
