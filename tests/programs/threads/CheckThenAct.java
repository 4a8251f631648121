// no-runtime-exception: violation java.lang.NullPointerException
// no-data-race: safe
// entry: CheckThenAct.lengthOf
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public class CheckThenAct {
    public static int lengthOf(String key) {
        Map<String, String> names = new ConcurrentHashMap<>(Map.of("one", "first"));
        new Thread(() -> names.remove("one")).start();
        return names.containsKey(key) ? names.get(key).length() : 0;
    }
}
