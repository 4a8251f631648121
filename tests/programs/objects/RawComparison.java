// no-runtime-exception: unknown unsupported exploration is disabled
// entry: RawComparison.order
// disable: exploration,static-analysis,induction,summaries
public class RawComparison {
    @SuppressWarnings({"rawtypes", "unchecked"})
    public static int order(Object a, Object b) { return a instanceof Comparable ? ((Comparable) a).compareTo(b) : 0; }
}
