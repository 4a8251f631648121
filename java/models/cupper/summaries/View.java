package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Stream;

/** The values of a summarised map; as a {@link View.AsSet}, its keys or entries. */
class View extends AbstractCollection<Object> {
    private final Object map;
    private final int kind;

    View(Object map, int kind) {
        this.map = map;
        this.kind = kind;
    }

    @Override
    public Iterator<Object> iterator() {
        return new Cursor(map, kind, size());
    }

    @Override
    public int size() {
        return Abstract.size(map);
    }

    @Override
    public boolean contains(Object element) {
        return kind == Cursor.KEYS ? Containers.find(map, element) : containsOther(element);
    }

    private boolean containsOther(Object element) {
        if (kind == Cursor.ENTRIES) throw giveUp();
        return OfMap.hasValue(map, element);
    }

    @Override
    public boolean remove(Object element) {
        contains(element);
        return Containers.thin(map);
    }

    @Override
    public void clear() {
        Containers.beforeChange(map);
        resize(map, 0);
    }

    @Override
    public boolean removeAll(Collection<?> other) {
        throw giveUp();
    }

    @Override
    public Stream<Object> stream() {
        return Pipeline.over(map, kind);
    }

    static final class AsSet extends View implements Set<Object> {
        AsSet(Object map, int kind) {
            super(map, kind);
        }

        @Override
        public boolean equals(Object other) {
            throw giveUp();
        }

        @Override
        public int hashCode() {
            for (Object element : this) Containers.describe(element);
            return anyInt();
        }
    }
}
