// no-runtime-exception: safe class-invariants
// entry: CopiedRules.accepts
// disable: exploration,static-analysis,induction,summaries
import java.util.List;
import java.util.function.Predicate;

public class CopiedRules {
    private final List<Predicate<String>> rules;

    public CopiedRules(List<Predicate<String>> rules) { this.rules = List.copyOf(rules); }

    public boolean accepts(String text) {
        for (Predicate<String> rule : rules) if (!rule.test(text)) return false;
        return true;
    }
}
