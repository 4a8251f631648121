package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Collection;
import java.util.Set;

final class OfSet {
    private OfSet() {}

    static Set<Object> of() {
        return make(Containers.SET);
    }

    static Set<Object> of(Object only) {
        Set<Object> set = of();
        Containers.include(set, only);
        return set;
    }

    static Set<Object> copyOf(Collection<?> source) {
        Set<Object> set = of();
        Containers.addAll(set, source, false);
        return set;
    }

    static boolean add(Set<?> self, Object element) {
        Containers.beforeAdding(self);
        return Containers.include(self, element);
    }
}
