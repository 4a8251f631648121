// no-runtime-exception: unknown unsupported exploration is disabled
// entry: StaleSublist.count
// disable: exploration,static-analysis,induction,summaries
import java.util.ArrayList;
import java.util.List;

public class StaleSublist {
    private final List<String> all = new ArrayList<>();
    private final List<String> head = java.util.Objects.requireNonNull(all.subList(0, 0));

    public void add(String line) { all.add(line); }
    public int count() { return head.size(); }
}
