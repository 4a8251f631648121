package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Iterator;
import java.util.NoSuchElementException;

/** An iterator over a summarised container. */
final class Cursor implements Iterator<Object> {
    static final int KEYS = 0;
    static final int VALUES = 1;
    static final int ENTRIES = 2;

    private final Object container;
    private final int kind;
    private int left;
    private int version;
    private boolean canRemove;

    Cursor(Object container, int kind, int count) {
        this.container = container;
        this.kind = kind;
        left = count;
        version = version(container);
    }

    static Object element(Object container, int kind) {
        if (kind == VALUES) return value(container);
        Object key = key(container);
        setMember(container, key);
        return kind == KEYS ? key : new Pair(container, key);
    }

    @Override
    public boolean hasNext() {
        if (version(container) != version) {
            // The iterators of sublists and some queues notice here.
            if (!isJdks(container)) Containers.checkVersion(container, version);
            return any();
        }
        return left > 0;
    }

    @Override
    public Object next() {
        if (version(container) != version) {
            mayFail(RuntimeException.class);
        } else if (left > 0) {
            left--;
        } else {
            throw fail(NoSuchElementException.class);
        }
        canRemove = true;
        Object element = element(container, kind);
        // An iterator over a snapshot gives keys that are gone.
        if (version(container) != version) forgetMembers(container);
        return element;
    }

    @Override
    public void remove() {
        Containers.beforeChange(container);
        if (!canRemove) throw fail(IllegalStateException.class);
        Containers.checkVersion(container, version);
        canRemove = false;
        resize(container, size(container) == 0 ? 0 : size(container) - 1);
        version = version(container);
    }
}
