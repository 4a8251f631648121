// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;
import java.util.concurrent.*;
import org.sosy_lab.sv_benchmarks.Verifier;

/** No look-up hashes the string, which would pin its length. */
public class TablesOfStrings {
    public static void main(String[] args) {
        String key = Verifier.nondetString();
        Map<String, Integer> fixed = Map.of("one", 1, "two", 2, "three", 3);
        boolean known = Set.of("one", "two", "three").contains(key);
        assert fixed.containsKey(key) == known;
        assert (new ConcurrentHashMap<>(fixed).get(key) != null) == known;
        Map<String, Integer> open = new HashMap<>(fixed);
        open.putIfAbsent(key, 0);
        assert open.size() == (known ? 3 : 4) && open.get("two") == 2;
    }
}
