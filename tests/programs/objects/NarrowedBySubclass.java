// no-runtime-exception: safe class-invariants
// entry: NarrowedBySubclass.first
// disable: exploration,static-analysis,induction,summaries
import java.util.Collection;
import java.util.List;

abstract class Decorator {
    private final Collection<String> inner;

    Decorator(Collection<String> inner) { this.inner = inner; }

    Collection<String> inner() { return inner; }
}

final class EmptyDecorator extends Decorator {
    EmptyDecorator() { super(null); }
}

public final class NarrowedBySubclass extends Decorator {
    public NarrowedBySubclass(List<String> inner) { super(inner); }

    public Object first() { return inner().isEmpty() ? null : ((List<String>) inner()).get(0); }
}
