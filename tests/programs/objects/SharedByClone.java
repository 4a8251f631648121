// no-runtime-exception: unknown unsupported exploration is disabled
// entry: SharedByClone.last
// disable: exploration,static-analysis,induction,summaries
import java.util.ArrayList;
import java.util.List;

public class SharedByClone implements Cloneable {
    private final List<String> lines = new ArrayList<>();
    private int count;

    public void add(String line) { lines.add(line); count = lines.size(); }
    public void clear() { lines.clear(); count = 0; }
    public SharedByClone copy() throws CloneNotSupportedException { return (SharedByClone) clone(); }
    public String last() { return count == 0 ? "" : lines.get(count - 1); }
}
