// no-runtime-exception: unknown unsupported exploration is disabled
// entry: LowerBound.first
// disable: exploration,static-analysis,induction,summaries
import java.util.List;

public class LowerBound {
    public static int first(List<? super Integer> list) { return list.isEmpty() ? 0 : (Integer) list.get(0); }
}
