// no-runtime-exception: unknown unsupported exploration is disabled
// entry: ComparatorBehindMap.get
// disable: exploration,static-analysis,induction,summaries
// flags: --allow-own
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

public class ComparatorBehindMap extends AbstractMap<String, String> {
    private final Map<String, String> byInitial = new TreeMap<>((a, b) -> a.charAt(0) - b.charAt(0));

    @Override
    public String put(String key, String value) { return byInitial.put(key, value); }

    @Override
    public String get(Object key) { return byInitial.get(key); }

    @Override
    public Set<Entry<String, String>> entrySet() { return Set.of(); }
}
