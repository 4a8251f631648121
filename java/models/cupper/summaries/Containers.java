package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

/** What the summaries of lists, sets, queues and maps have in common. */
final class Containers {
    static final String LIST = "java/util/ImmutableCollections$AbstractImmutableList";
    static final String SET = "java/util/ImmutableCollections$AbstractImmutableSet";
    static final String MAP = "java/util/ImmutableCollections$AbstractImmutableMap";

    private Containers() {}

    static void start(Object container, int capacity) {
        // A priority queue refuses zero too.
        if (capacity < 0 || capacity == 0 && mayBeSorted(container)) throw fail(IllegalArgumentException.class);
        resize(container, 0);
    }

    /** One of unknown origin may run any code, as a sorted set runs its comparator. */
    static void use(Object container) {
        if (!keepsContract(container)) mayFail(RuntimeException.class);
    }

    static void beforeChange(Object container) {
        use(container);
        if (mayBeReadOnly(container)) mayFail(UnsupportedOperationException.class);
    }

    /** A checked view, a range of a sorted container and a bounded queue each refuse some elements. */
    static void beforeAdding(Object container) {
        beforeChange(container);
        if (mayBeUnknown(container)) {
            mayFail(ClassCastException.class);
            mayFail(IllegalArgumentException.class);
            if (!(container instanceof List || container instanceof Map)) mayFail(IllegalStateException.class);
        }
    }

    static void admit(Object container, Object element) {
        if (element == null && mayRejectNull(container)) mayFail(NullPointerException.class);
    }

    static void checkVersion(Object container, int expected) {
        if (version(container) != expected) mayFail(ConcurrentModificationException.class);
    }

    /** Makes the calls with which a container looks for a key, and tells whether it is there. */
    static boolean find(Object container, Object key) {
        admit(container, key);
        use(container);
        if (mayBeUnknown(container)) mayFail(ClassCastException.class);
        if (key != null) {
            if (mayBeSorted(container) && !areOrdered(key, size(container) == 0 ? key : key(container))) throw giveUp();
            if (!isValue(key)) compare(container, key);
        }
        if (membership(container, key) == 0) return false;
        if (size(container) == 0) throw impossible();
        return true;
    }

    @SuppressWarnings("unchecked")
    private static void compare(Object container, Object key) {
        int version = version(container);
        while (any()) {
            key.hashCode();
            if (size(container) > 0) {
                Object other = key(container);
                key.equals(other);
                // A crowded bucket of a hash table is ordered.
                if (mayBeOwn(key) && key instanceof Comparable && other != null && other.getClass() == key.getClass()) {
                    ((Comparable<Object>) key).compareTo(other);
                }
            }
        }
        if (version(container) != version) throw giveUp();
    }

    /** Adds a key to a set or a map, unless it is there. */
    static boolean include(Object container, Object key) {
        boolean isNew = !find(container, key);
        addKey(container, key);
        if (isNew) resize(container, size(container) + 1);
        setMember(container, key);
        return isNew;
    }

    /** Adds an element to a list or a queue. */
    static void append(Object collection, Object element) {
        beforeAdding(collection);
        admit(collection, element);
        if (mayBeSorted(collection)) find(collection, element);
        addKey(collection, element);
        resize(collection, size(collection) + 1);
    }

    static Object first(Object collection) {
        if (size(collection) == 0) throw fail(NoSuchElementException.class);
        return key(collection);
    }

    static Object take(Object collection) {
        beforeChange(collection);
        Object element = first(collection);
        resize(collection, size(collection) - 1);
        return element;
    }

    /** Removes any number of elements. */
    static boolean thin(Object container) {
        beforeChange(container);
        resize(container, between(0, size(container)));
        return any();
    }

    /** A container with the elements that the JDK would read from a collection, to copy them. */
    static Object contents(Collection<?> source) {
        if (source == null) throw fail(NullPointerException.class);
        if (isSummarised(source)) return source;
        Object copy = make(LIST);
        if (mayBeOwn(source)) {
            source.size();
            for (Object element : source.toArray()) addKey(copy, element);
        }
        for (Object element : source) addKey(copy, element);
        resize(copy, between(0, Integer.MAX_VALUE));
        return copy;
    }

    /** Adds the elements of a collection, of which a set may drop some. */
    static boolean addAll(Object target, Collection<?> source, boolean keepsAll) {
        Object contents = contents(source);
        int before = size(target);
        int count = size(contents);
        if (count == 0) return false;
        Object element = key(contents);
        admit(target, element);
        addKey(target, element);
        if (!keepsAll || mayBeSorted(target)) {
            if (mayBeSorted(target) || !isValue(element)) {
                resize(target, between(before, Integer.MAX_VALUE));
                while (any()) find(target, key(contents));
            }
            if (target == source) mayFail(ConcurrentModificationException.class);
        }
        int added = keepsAll ? count : between(0, count);
        if ((long) before + added >= Integer.MAX_VALUE || before + added == 0) throw impossible();
        resize(target, before + added);
        return keepsAll || any();
    }

    /** Makes the calls of a container's `hashCode` and `toString` on one of its keys or values. */
    static void describe(Object element) {
        if (element != null && !isValue(element)) {
            element.hashCode();
            element.toString();
        }
    }
}
