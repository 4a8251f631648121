// no-runtime-exception: unknown unsupported exploration is disabled
// entry: OwnComparator.order
// disable: exploration,static-analysis,induction,summaries
import java.util.Comparator;

public class OwnComparator {
    public static class ByInitial implements Comparator<String> {
        public int compare(String a, String b) { return a.charAt(0) - b.charAt(0); }
    }

    public static int order(Comparator<String> order, String a, String b) { return order.compare(a, b); }
}
