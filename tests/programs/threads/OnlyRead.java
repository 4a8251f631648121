// no-data-race: safe
import java.util.HashMap;
import java.util.Map;

public class OnlyRead {
    static void use(Map<String, Integer> counts, StringBuffer log, int[] halves, int half) {
        counts.entrySet().forEach(entry -> log.append(String.format("%s=%d", entry.getKey(), entry.getValue())));
        System.arraycopy(new int[] {1, 2}, 0, halves, 2 * half, 2);
    }

    public static void main(String[] args) {
        Map<String, Integer> counts = new HashMap<>(Map.of("a", 1));
        StringBuffer log = new StringBuffer();
        int[] halves = new int[4];
        new Thread(() -> use(counts, log, halves, 0)).start();
        use(counts, log, halves, 1);
    }
}
