// no-runtime-exception: unknown bounded
// entry: Bounded.count
// effort: 0.5
// disable: static-analysis,induction,summaries,class-invariants
import java.util.List;

public class Bounded {
    static int count(List<Integer> values) {
        int count = 0;
        for (Integer value : values) {
            count += value;
        }
        return count;
    }
}
