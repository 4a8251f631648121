package cupper;

import java.util.Comparator;

/**
 * The contracts of {@code equals}, {@code hashCode}, {@code compareTo} and {@code compare}. Each method checks the laws that are
 * about as many objects as it is given; those that are left out are null. Written by Cupper.
 */
@SuppressWarnings({"rawtypes", "unchecked", "serial"})
public final class Laws {
    public static final class BrokenEquals extends RuntimeException {
        BrokenEquals(String how) {
            super(how);
        }
    }

    public static final class BrokenHashCode extends RuntimeException {
        BrokenHashCode(String how) {
            super(how);
        }
    }

    public static final class BrokenOrder extends RuntimeException {
        BrokenOrder(String how) {
            super(how);
        }
    }

    private Laws() {}

    public static void ofObjects(Object a, Object b, Object c) {
        if (b == null) {
            ofOne(a);
        } else if (c == null) {
            ofTwo(a, b);
        } else if ((a.equals(b) ? 1 : 0) + (b.equals(c) ? 1 : 0) + (a.equals(c) ? 1 : 0) == 2) {
            throw new BrokenEquals("one of these equals both others, which are not equal");
        }
    }

    private static void ofOne(Object a) {
        if (!a.equals(a)) {
            throw new BrokenEquals("it does not equal itself");
        }
        boolean equalsNull;
        try {
            equalsNull = a.equals(null);
        } catch (NullPointerException thrown) {
            throw new BrokenEquals("equals(null) throws a NullPointerException");
        }
        if (equalsNull) {
            throw new BrokenEquals("it equals null");
        }
    }

    private static void ofTwo(Object a, Object b) {
        boolean forwards;
        boolean backwards;
        try {
            forwards = a.equals(b);
            backwards = b.equals(a);
        } catch (ClassCastException thrown) {
            throw new BrokenEquals("equals throws a ClassCastException for these");
        }
        if (forwards != backwards) {
            throw new BrokenEquals("one of these equals the other, but not the other way round");
        }
        if (forwards && a.hashCode() != b.hashCode()) {
            throw new BrokenHashCode("these are equal, and their hash codes differ");
        }
    }

    /** Only instances of {@code type} are compared. */
    public static void ofComparables(Class<?> type, Object a, Object b, Object c) {
        ofObjects(a, b, c);
        if ((b == null || type.isInstance(b)) && (c == null || type.isInstance(c))) {
            ofComparator(null, a, b, c);
        }
    }

    /** Also requires that the order is consistent with {@code equals}. */
    public static void ofConsistentComparables(Class<?> type, Object a, Object b, Object c) {
        ofComparables(type, a, b, c);
        if (c == null && type.isInstance(b) && (compare(null, a, b) == 0) != a.equals(b)) {
            throw new BrokenOrder("compareTo and equals disagree on whether these are the same");
        }
    }

    /** A null {@code order} is the natural one. */
    public static void ofComparator(Comparator order, Object a, Object b, Object c) {
        if (b == null) {
            if (compare(order, a, a) != 0) {
                throw new BrokenOrder("compared with itself, it does not give zero");
            }
        } else if (c == null) {
            if (Integer.signum(compare(order, a, b)) != -Integer.signum(compare(order, b, a))) {
                throw new BrokenOrder("comparing these the other way round does not give the opposite sign");
            }
        } else if (compare(order, a, b) <= 0 && compare(order, b, c) <= 0 && compare(order, a, c) > 0) {
            throw new BrokenOrder("none of these comes after the next, yet the first comes after the third");
        }
    }

    private static int compare(Comparator order, Object a, Object b) {
        return order == null ? ((Comparable) a).compareTo(b) : order.compare(a, b);
    }
}
