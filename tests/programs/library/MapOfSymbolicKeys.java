// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

/** The third key may equal either of the others; the order of iteration is that of the real buckets. */
public class MapOfSymbolicKeys {
    public static void main(String[] args) {
        int a = Verifier.nondetInt(), b = Verifier.nondetInt();
        Verifier.assume(a >= 0 && a < 100 && b >= 0 && b < 100);
        Map<Integer, Integer> counts = new HashMap<>(Map.of(37, 1));
        counts.merge(a, 1, Integer::sum);
        counts.put(b, counts.getOrDefault(b, 0) + 1);
        int total = 0;
        for (Map.Entry<Integer, Integer> entry : counts.entrySet()) {
            total += entry.getValue();
        }
        assert total == 3;
        Set<Integer> set = new HashSet<>();
        set.add(a);
        set.add(b);
        assert set.iterator().next() == (b % 16 < a % 16 ? b : a);
    }
}
