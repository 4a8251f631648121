// no-runtime-exception: unknown unsupported exploration is disabled
// entry: RawElement.first
// disable: exploration,static-analysis,induction,summaries
import java.util.ArrayList;
import java.util.List;

public class RawElement {
    private final List<String> names = new ArrayList<>();

    @SuppressWarnings({"rawtypes", "unchecked"})
    public void addNumber(int number) { ((List) names).add(number); }

    public int first() { return names.isEmpty() ? 0 : names.get(0).length(); }
}
