package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Map;

/** An entry of a summarised map. */
final class Pair implements Map.Entry<Object, Object> {
    private final Object map;
    private final Object key;

    Pair(Object map, Object key) {
        this.map = map;
        this.key = key;
    }

    @Override
    public Object getKey() {
        return key;
    }

    @Override
    public Object getValue() {
        return value(map);
    }

    @Override
    public Object setValue(Object value) {
        Containers.beforeAdding(map);
        Containers.admit(map, value);
        Object old = value(map);
        addValue(map, value);
        return old;
    }

    @Override
    public boolean equals(Object other) {
        throw giveUp();
    }

    @Override
    public int hashCode() {
        Containers.describe(key);
        Containers.describe(value(map));
        return anyInt();
    }

    @Override
    public String toString() {
        hashCode();
        return anyString();
    }
}
