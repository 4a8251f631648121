// no-data-race: violation DataRace
import java.util.HashMap;
import java.util.Map;

public class SharedMap {
    public static void main(String[] args) {
        Map<String, Integer> counts = new HashMap<>();
        new Thread(() -> counts.put("a", 1)).start();
        counts.get("b");
    }
}
