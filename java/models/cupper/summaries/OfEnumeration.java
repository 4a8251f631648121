package cupper.summaries;

import java.util.Enumeration;

final class OfEnumeration {
    private OfEnumeration() {}

    static boolean hasMoreElements(Enumeration<?> self) {
        return OfIterator.hasMore(self);
    }

    static Object nextElement(Enumeration<?> self) {
        return OfIterator.advance(self);
    }
}
