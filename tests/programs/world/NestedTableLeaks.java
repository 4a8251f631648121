// valid-assert: violation
// entry: NestedTableLeaks.check
import java.util.*;

public class NestedTableLeaks {
    enum Stage { OPEN, PAID }

    private static final Map<Stage, Set<Stage>> NEXT = new EnumMap<>(Stage.class);

    static {
        NEXT.put(Stage.OPEN, EnumSet.of(Stage.PAID));
    }

    public static Set<Stage> next() { return NEXT.get(Stage.OPEN); }

    public static void check() { assert NEXT.get(Stage.OPEN).contains(Stage.PAID); }
}
