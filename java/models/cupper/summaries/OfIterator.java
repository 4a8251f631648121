package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Iterator;
import java.util.NoSuchElementException;

/** An iterator that is an input. One that no client has given may be over a collection that has changed since. */
final class OfIterator {
    private OfIterator() {}

    static boolean hasNext(Iterator<?> self) {
        return hasMore(self);
    }

    static boolean hasMore(Object iterator) {
        Containers.use(iterator);
        return mayBeUnknown(iterator) ? any() : remaining(iterator) > 0;
    }

    static Object next(Iterator<?> self) {
        return advance(self);
    }

    static Object advance(Object iterator) {
        if (mayBeUnknown(iterator)) mayFail(RuntimeException.class);
        if (!hasMore(iterator)) throw fail(NoSuchElementException.class);
        setRemaining(iterator, between(0, Integer.MAX_VALUE));
        return key(iterator);
    }

    static void remove(Iterator<?> self) {
        Containers.beforeChange(self);
        mayFail(IllegalStateException.class);
        if (mayBeUnknown(self)) mayFail(RuntimeException.class);
        disturb();
    }
}
