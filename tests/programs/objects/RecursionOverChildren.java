// no-runtime-exception: safe class-invariants
// entry: RecursionOverChildren.total
// disable: exploration,static-analysis,induction,summaries
import java.util.ArrayList;
import java.util.List;

public class RecursionOverChildren {
    private final List<RecursionOverChildren> children = new ArrayList<>();

    public void add(RecursionOverChildren child) { children.add(child); }

    public long total() {
        long total = 1;
        for (RecursionOverChildren child : children) total += child.total();
        return total;
    }
}
