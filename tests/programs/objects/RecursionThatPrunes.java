// no-runtime-exception: unknown unsupported exploration is disabled
// entry: RecursionThatPrunes.prune
// disable: exploration,static-analysis,induction,summaries
import java.util.ArrayList;
import java.util.List;

public class RecursionThatPrunes {
    private final List<RecursionThatPrunes> children = new ArrayList<>();

    public void add(RecursionThatPrunes child) { children.add(child); }

    public void prune(int depth) {
        if (depth <= 0) children.clear();
        for (RecursionThatPrunes child : children) child.prune(depth - 1);
    }
}
