// valid-assert: safe
// entry: NestedTable.check
import java.util.*;

public class NestedTable {
    private static final Map<String, Set<String>> NEXT = new HashMap<>();

    static {
        NEXT.put("open", Set.of("paid"));
    }

    public static void check(boolean isPaid) { assert NEXT.get("open").contains(isPaid ? "paid" : "lost") == isPaid; }
}
