package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.Queue;

final class OfQueue {
    private OfQueue() {}

    static boolean add(Queue<?> self, Object element) {
        Containers.append(self, element);
        return true;
    }

    static boolean offer(Queue<?> self, Object element) {
        // A client's queue may be full.
        if (!isJdks(self) && any()) return false;
        return add(self, element);
    }

    static Object element(Queue<?> self) {
        return Containers.first(self);
    }

    static Object peek(Queue<?> self) {
        return size(self) == 0 ? null : key(self);
    }

    static Object remove(Queue<?> self) {
        return Containers.take(self);
    }

    static Object poll(Queue<?> self) {
        Containers.beforeChange(self);
        return size(self) == 0 ? null : Containers.take(self);
    }
}
