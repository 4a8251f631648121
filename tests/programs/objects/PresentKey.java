// no-runtime-exception: safe class-invariants
// entry: PresentKey.total
// disable: exploration,static-analysis,induction,summaries
import java.util.HashMap;
import java.util.Map;

public class PresentKey {
    private final Map<String, Integer> stock = new HashMap<>();

    public void add(String item, int count) { stock.merge(item, count, Integer::sum); }

    public int total(String first) {
        int total = stock.containsKey(first) ? stock.get(first) : 0;
        for (String item : stock.keySet()) total += stock.get(item);
        return total;
    }
}
