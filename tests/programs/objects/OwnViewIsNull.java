// no-runtime-exception: unknown unsupported exploration is disabled
// entry: OwnViewIsNull.count
// disable: exploration,static-analysis,induction,summaries
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

public class OwnViewIsNull {
    public static final class Broken extends HashMap<String, String> {
        @Override
        public Set<String> keySet() { return null; }
    }

    private final Set<String> keys;

    public OwnViewIsNull(Map<String, String> map) { keys = map.keySet(); }

    public int count() { return keys.size(); }
}
