import java.util.HashMap;
import java.util.Map;

class Main {
    public static void main(String[] args) {
        Map<Integer, Integer> counts = new HashMap<>();
        for (int i = 0, seed = 1; i < 300_000; i++) {
            seed = seed * 1103515245 + 12345;
            int key = (seed >>> 8) % 20_000;
            counts.put(key, counts.getOrDefault(key, 0) + 1);
        }
        int hash = 0;
        for (Map.Entry<Integer, Integer> entry : counts.entrySet()) {
            hash += entry.getKey() * entry.getValue();
        }
        assert hash == -1292218005;
    }
}
