package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Any collection. One that may be a set may refuse to grow. */
final class OfCollection {
    private OfCollection() {}

    static void init(Collection<?> self) {
        resize(self, 0);
    }

    static void init(Collection<?> self, int capacity) {
        Containers.start(self, capacity);
    }

    static void init(Collection<?> self, Collection<?> source) {
        resize(self, 0);
        Containers.addAll(self, source, !(self instanceof Set));
    }

    static int size(Collection<?> self) {
        return Abstract.size(self);
    }

    static boolean isEmpty(Collection<?> self) {
        return Abstract.size(self) == 0;
    }

    static Iterator<Object> iterator(Collection<?> self) {
        return new Cursor(self, Cursor.KEYS, Abstract.size(self));
    }

    static Stream<Object> stream(Collection<?> self) {
        return Pipeline.over(self, Cursor.KEYS);
    }

    static boolean contains(Collection<?> self, Object element) {
        return Containers.find(self, element);
    }

    static boolean containsAll(Collection<?> self, Collection<?> other) {
        for (Object element : other) Containers.find(self, element);
        return any();
    }

    static boolean add(Collection<?> self, Object element) {
        Containers.find(self, element);
        if (any() && Abstract.size(self) > 0) {
            Containers.beforeAdding(self);
            return false;
        }
        Containers.append(self, element);
        return true;
    }

    static boolean addAll(Collection<?> self, Collection<?> source) {
        Containers.beforeAdding(self);
        return Containers.addAll(self, source, false);
    }

    static boolean remove(Collection<?> self, Object element) {
        Containers.beforeChange(self);
        if (!Containers.find(self, element)) return false;
        resize(self, Abstract.size(self) - 1);
        return true;
    }

    static boolean removeAll(Collection<?> self, Collection<?> other) {
        // A set goes through whichever is smaller, which it may then be changing.
        if (self == other) mayFail(ConcurrentModificationException.class);
        containsAll(self, other);
        return retainAll(self, other);
    }

    static boolean retainAll(Collection<?> self, Collection<?> other) {
        other.size();
        for (Object element : self) other.contains(element);
        return Containers.thin(self);
    }

    static boolean removeIf(Collection<Object> self, Predicate<Object> filter) {
        if (filter == null) throw fail(NullPointerException.class);
        int version = version(self);
        try {
            for (Object element : self) filter.test(element);
            Containers.checkVersion(self, version);
        } finally {
            // Some are gone by the time that the filter throws.
            Containers.thin(self);
        }
        return any();
    }

    static void clear(Collection<?> self) {
        Containers.beforeChange(self);
        resize(self, 0);
    }

    static Object[] toArray(Collection<?> self) {
        Object[] array = new Object[Abstract.size(self)];
        for (int i = 0; i < array.length; i++) array[i] = key(self);
        return array;
    }

    static Object[] toArray(Collection<?> self, Object[] given) {
        int size = Abstract.size(self);
        Object[] array = given.length < size ? Arrays.copyOf(given, size) : given;
        for (int i = 0; i < size; i++) array[i] = key(self);
        if (size < array.length) array[size] = null;
        return array;
    }

    static int hashCode(Collection<?> self) {
        while (any() && Abstract.size(self) > 0) Containers.describe(key(self));
        return anyInt();
    }

    static String toString(Collection<?> self) {
        hashCode(self);
        return anyString();
    }

    static boolean equals(Collection<?> self, Object other) {
        if (other instanceof Collection<?> collection) {
            Object theirs = Containers.contents(collection);
            while (any() && Abstract.size(self) > 0 && Abstract.size(theirs) > 0) {
                matches(key(self), key(theirs));
                matches(key(theirs), key(self));
            }
        }
        return any();
    }

    static void matches(Object first, Object second) {
        if (first != null && !isValue(first)) {
            first.hashCode();
            first.equals(second);
        }
    }
}
