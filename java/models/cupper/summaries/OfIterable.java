package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Iterator;
import java.util.function.Consumer;

final class OfIterable {
    private OfIterable() {}

    static Iterator<Object> iterator(Iterable<?> iterable) {
        // What is no collection need not give the same elements twice, and may be a stream that cannot.
        if (mayBeUnknown(iterable)) mayFail(RuntimeException.class);
        return new Cursor(iterable, Cursor.KEYS, between(0, Integer.MAX_VALUE));
    }

    static void forEach(Iterable<Object> iterable, Consumer<Object> action) {
        if (action == null) throw fail(NullPointerException.class);
        int version = version(iterable);
        for (Object element : iterable) action.accept(element);
        Containers.checkVersion(iterable, version);
    }
}
