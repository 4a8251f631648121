package cupper.summaries;

import java.util.Deque;

/** A summary does not know the order of elements, so both ends of a deque are alike. */
final class OfDeque {
    private OfDeque() {}

    static void push(Deque<?> self, Object element) {
        OfQueue.add(self, element);
    }

    static void addFirst(Deque<?> self, Object element) {
        OfQueue.add(self, element);
    }

    static void addLast(Deque<?> self, Object element) {
        OfQueue.add(self, element);
    }

    static boolean offerFirst(Deque<?> self, Object element) {
        return OfQueue.offer(self, element);
    }

    static boolean offerLast(Deque<?> self, Object element) {
        return OfQueue.offer(self, element);
    }

    static Object getFirst(Deque<?> self) {
        return OfQueue.element(self);
    }

    static Object getLast(Deque<?> self) {
        return OfQueue.element(self);
    }

    static Object peekFirst(Deque<?> self) {
        return OfQueue.peek(self);
    }

    static Object peekLast(Deque<?> self) {
        return OfQueue.peek(self);
    }

    static Object pop(Deque<?> self) {
        return OfQueue.remove(self);
    }

    static Object removeFirst(Deque<?> self) {
        return OfQueue.remove(self);
    }

    static Object removeLast(Deque<?> self) {
        return OfQueue.remove(self);
    }

    static Object pollFirst(Deque<?> self) {
        return OfQueue.poll(self);
    }

    static Object pollLast(Deque<?> self) {
        return OfQueue.poll(self);
    }
}
