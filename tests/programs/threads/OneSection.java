// thread-safe: safe confinement
// entry: OneSection
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public final class OneSection {
    private final Object lock = new Object();
    private final Map<String, Integer> stock = new HashMap<>();

    public void add(String item, int count) {
        if (count < 0) {
            throw new IllegalArgumentException("negative: " + count);
        }
        synchronized (lock) {
            stock.put(item, stock.getOrDefault(item, 0) + count);
        }
    }

    public List<String> items() {
        synchronized (lock) {
            return new ArrayList<>(stock.keySet());
        }
    }
}
