package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;

final class OfMap {
    private OfMap() {}

    static void init(Map<?, ?> self) {
        resize(self, 0);
    }

    static void init(Map<?, ?> self, int capacity) {
        Containers.start(self, capacity);
    }

    static void init(Map<?, ?> self, Map<?, ?> source) {
        resize(self, 0);
        copy(self, source);
    }

    static Map<Object, Object> of() {
        return make(Containers.MAP);
    }

    static Map<Object, Object> copyOf(Map<?, ?> source) {
        Map<Object, Object> map = of();
        copy(map, source);
        return map;
    }

    private static void copy(Map<?, ?> self, Map<?, ?> source) {
        source.size();
        if (!isSummarised(source)) {
            for (Map.Entry<?, ?> entry : source.entrySet()) store(self, entry.getKey(), entry.getValue());
            return;
        }
        int count = Abstract.size(source);
        while (any() && count > 0) store(self, key(source), value(source));
    }

    private static void store(Map<?, ?> self, Object key, Object value) {
        Containers.admit(self, value);
        Containers.include(self, key);
        addValue(self, value);
    }

    static int size(Map<?, ?> self) {
        return Abstract.size(self);
    }

    static boolean isEmpty(Map<?, ?> self) {
        return Abstract.size(self) == 0;
    }

    static boolean containsKey(Map<?, ?> self, Object key) {
        return Containers.find(self, key);
    }

    static boolean containsValue(Map<?, ?> self, Object value) {
        return hasValue(self, value);
    }

    static boolean hasValue(Object map, Object value) {
        Containers.admit(map, value);
        while (any() && Abstract.size(map) > 0) OfCollection.matches(value, value(map));
        return Abstract.size(map) > 0 && any();
    }

    static Object get(Map<?, ?> self, Object key) {
        return getOrDefault(self, key, null);
    }

    static Object getOrDefault(Map<?, ?> self, Object key, Object absent) {
        return Containers.find(self, key) ? value(self) : absent;
    }

    static Object put(Map<?, ?> self, Object key, Object value) {
        Containers.beforeAdding(self);
        Object old = get(self, key);
        store(self, key, value);
        return old;
    }

    static Object putIfAbsent(Map<?, ?> self, Object key, Object value) {
        Containers.beforeAdding(self);
        Containers.admit(self, value);
        Object old = get(self, key);
        if (old == null) store(self, key, value);
        return old;
    }

    static void putAll(Map<?, ?> self, Map<?, ?> source) {
        Containers.beforeAdding(self);
        copy(self, source);
    }

    static Object remove(Map<?, ?> self, Object key) {
        Containers.beforeChange(self);
        if (!Containers.find(self, key)) return null;
        Object old = value(self);
        resize(self, Abstract.size(self) - 1);
        return old;
    }

    static void clear(Map<?, ?> self) {
        Containers.beforeChange(self);
        resize(self, 0);
    }

    static Object merge(Map<?, ?> self, Object key, Object value, BiFunction<Object, Object, Object> function) {
        if (value == null || function == null) throw fail(NullPointerException.class);
        Containers.beforeAdding(self);
        Object old = get(self, key);
        int version = version(self);
        return update(self, key, old == null ? value : function.apply(old, value), version);
    }

    static Object compute(Map<?, ?> self, Object key, BiFunction<Object, Object, Object> function) {
        Containers.beforeAdding(self);
        Object old = get(self, key);
        int version = version(self);
        return update(self, key, function.apply(key, old), version);
    }

    static Object computeIfPresent(Map<?, ?> self, Object key, BiFunction<Object, Object, Object> function) {
        if (function == null) throw fail(NullPointerException.class);
        Containers.beforeAdding(self);
        Object old = get(self, key);
        int version = version(self);
        return old == null ? null : update(self, key, function.apply(key, old), version);
    }

    static Object computeIfAbsent(Map<?, ?> self, Object key, Function<Object, Object> function) {
        if (function == null) throw fail(NullPointerException.class);
        Containers.beforeAdding(self);
        Object old = get(self, key);
        if (old != null) return old;
        int version = version(self);
        Object value = function.apply(key);
        if (version(self) != version) mayFail(RuntimeException.class);
        if (value != null) store(self, key, value);
        return value;
    }

    /** Stores what a function has computed, which must not have changed the map. */
    private static Object update(Map<?, ?> self, Object key, Object value, int version) {
        if (version(self) != version) mayFail(RuntimeException.class);
        if (value == null) {
            remove(self, key);
        } else {
            store(self, key, value);
        }
        return value;
    }

    static void forEach(Map<?, ?> self, BiConsumer<Object, Object> action) {
        if (action == null) throw fail(NullPointerException.class);
        int version = version(self);
        while (any() && Abstract.size(self) > 0) action.accept(Cursor.element(self, Cursor.KEYS), value(self));
        Containers.checkVersion(self, version);
    }

    static Set<Object> keySet(Map<?, ?> self) {
        return new View.AsSet(self, Cursor.KEYS);
    }

    static Collection<Object> values(Map<?, ?> self) {
        return new View(self, Cursor.VALUES);
    }

    static Set<Object> entrySet(Map<?, ?> self) {
        return new View.AsSet(self, Cursor.ENTRIES);
    }

    static int hashCode(Map<?, ?> self) {
        while (any() && Abstract.size(self) > 0) Containers.describe(any() ? key(self) : value(self));
        return anyInt();
    }

    static String toString(Map<?, ?> self) {
        hashCode(self);
        return anyString();
    }

    static boolean equals(Map<?, ?> self, Object other) {
        if (other instanceof Map<?, ?> theirs) {
            if (!isSummarised(theirs)) throw giveUp();
            while (any() && Abstract.size(self) > 0 && Abstract.size(theirs) > 0) {
                OfCollection.matches(key(self), key(theirs));
                OfCollection.matches(value(self), value(theirs));
            }
        }
        return any();
    }
}
