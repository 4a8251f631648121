// no-runtime-exception: safe class-invariants
// entry: EqualsByClass.equals
// disable: exploration,static-analysis,induction,summaries
import java.util.Objects;

public class EqualsByClass {
    private final String name;

    public EqualsByClass(String name) { this.name = Objects.requireNonNull(name); }

    @Override public boolean equals(Object other) {
        if (other == null || getClass() != other.getClass()) return false;
        return name.equals(((EqualsByClass) other).name);
    }
}
