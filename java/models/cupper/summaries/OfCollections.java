package cupper.summaries;

import java.util.List;
import java.util.Map;
import java.util.Set;

final class OfCollections {
    private OfCollections() {}

    static List<Object> emptyList() {
        return OfList.of();
    }

    static Set<Object> emptySet() {
        return OfSet.of();
    }

    static Map<Object, Object> emptyMap() {
        return OfMap.of();
    }
}
