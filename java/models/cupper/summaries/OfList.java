package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

final class OfList {
    private OfList() {}

    static List<Object> of() {
        return make(Containers.LIST);
    }

    static List<Object> of(Object only) {
        return of(new Object[] {only});
    }

    static List<Object> of(Object first, Object second) {
        return of(new Object[] {first, second});
    }

    static List<Object> of(Object first, Object second, Object third) {
        return of(new Object[] {first, second, third});
    }

    static List<Object> of(Object first, Object second, Object third, Object fourth) {
        return of(new Object[] {first, second, third, fourth});
    }

    static List<Object> of(Object[] elements) {
        List<Object> list = of();
        if (elements.length > 0) {
            Object element = elements[between(0, elements.length - 1)];
            Containers.admit(list, element);
            addKey(list, element);
        }
        resize(list, elements.length);
        return list;
    }

    static List<Object> copyOf(Collection<?> source) {
        List<Object> list = of();
        Containers.addAll(list, source, true);
        return list;
    }

    private static void checkIndex(int index, int end) {
        if (index < 0 || index >= end) throw fail(IndexOutOfBoundsException.class);
    }

    static Object get(List<?> self, int index) {
        checkIndex(index, size(self));
        return key(self);
    }

    static Object set(List<?> self, int index, Object element) {
        Containers.beforeAdding(self);
        // It may be backed by an array of a subclass.
        if (mayBeUnknown(self)) mayFail(ArrayStoreException.class);
        Containers.admit(self, element);
        Object old = get(self, index);
        addKey(self, element);
        forgetMembers(self);
        return old;
    }

    static boolean add(List<?> self, Object element) {
        Containers.append(self, element);
        return true;
    }

    static void add(List<?> self, int index, Object element) {
        Containers.beforeAdding(self);
        checkIndex(index, size(self) + 1);
        Containers.append(self, element);
    }

    static boolean addAll(List<?> self, Collection<?> source) {
        Containers.beforeAdding(self);
        return Containers.addAll(self, source, true);
    }

    static Object remove(List<?> self, int index) {
        Containers.beforeChange(self);
        checkIndex(index, size(self));
        return Containers.take(self);
    }

    static int indexOf(List<?> self, Object element) {
        return Containers.find(self, element) ? between(0, size(self) - 1) : -1;
    }

    static int lastIndexOf(List<?> self, Object element) {
        return indexOf(self, element);
    }

    static void sort(List<?> self, Comparator<Object> order) {
        Containers.beforeChange(self);
        if (mayBeUnknown(self)) mayFail(RuntimeException.class);
        if (size(self) > 1) {
            Object first = key(self);
            Object second = key(self);
            // The sort may notice that one of the program's own orders is inconsistent.
            if (order == null ? !areOrdered(first, second) : !isSummarised(order)) throw giveUp();
            if (order != null) {
                order.compare(first, second);
            } else if (first == null) {
                throw fail(NullPointerException.class);
            }
        }
        resize(self, size(self));
    }

    static Object getFirst(List<?> self) {
        return Containers.first(self);
    }

    static Object getLast(List<?> self) {
        return Containers.first(self);
    }
}
