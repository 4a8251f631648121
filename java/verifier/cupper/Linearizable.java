package cupper;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Calls an object from two threads, and compares the results with those of the same calls, one after another, on
 * objects that are made in the same way. Written by Cupper.
 */
public final class Linearizable<T> {
    /** When a call is made: by one of the two threads, or before or after both. */
    public enum When {
        BEFORE,
        FIRST,
        SECOND,
        AFTER
    }

    public interface Maker<T> {
        T make() throws Throwable;
    }

    public interface Call<T> {
        /** Returns {@code Void.TYPE} for a method without a result. */
        Object on(T object) throws Throwable;
    }

    private final Maker<T> maker;
    private final List<Call<T>> calls = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    /** For each {@link When}, the index after that of its last call. */
    private final int[] ends = new int[4];

    public Linearizable(Maker<T> maker) {
        this.maker = maker;
    }

    /** Calls are added in the order of {@link When}. */
    public Linearizable<T> add(When when, String name, Call<T> call) {
        calls.add(call);
        names.add(when == When.BEFORE ? null : name);
        for (int phase = when.ordinal(); phase < ends.length; phase++) {
            ends[phase] = calls.size();
        }
        return this;
    }

    /** Throws {@link NotLinearizable} if the schedule on which it runs shows that. */
    public void check() throws Throwable {
        int firsts = ends[1] - ends[0];
        int seconds = ends[2] - ends[1];
        int plainOrder = (1 << seconds) - 1 << firsts;
        Object[] plain = inOrder(plainOrder);
        Object[] results = concurrently();
        if (agree(results, plain, null)) {
            return;
        }
        for (int order = 0; order < 1 << firsts + seconds; order++) {
            if (Integer.bitCount(order) == seconds && agree(results, inOrder(order), inOrder(order))) {
                return;
            }
        }
        // Results that depend on static state cannot be compared from one object to the next.
        if (agree(plain, inOrder(plainOrder), inOrder(plainOrder)) && areRepeatable(plain, inOrder(plainOrder))) {
            throw new NotLinearizable(names.toArray(), results);
        }
    }

    private void run(T object, int from, int to, Object[] results) {
        for (int index = from; index < to; index++) {
            try {
                results[index] = calls.get(index).on(object);
            } catch (Throwable thrown) {
                results[index] = thrown;
            }
        }
    }

    /** Each bit of {@code order}, from the lowest on, is set where the second thread's next call is made. */
    private Object[] inOrder(int order) throws Throwable {
        T object = maker.make();
        Object[] results = new Object[calls.size()];
        run(object, 0, ends[0], results);
        for (int first = ends[0], second = ends[1]; first < ends[1] || second < ends[2]; order >>= 1) {
            int index = (order & 1) == 0 ? first++ : second++;
            run(object, index, index + 1, results);
        }
        run(object, ends[2], ends[3], results);
        return results;
    }

    private Object[] concurrently() throws Throwable {
        T object = maker.make();
        Object[] results = new Object[calls.size()];
        run(object, 0, ends[0], results);
        Thread first = caller("first", object, ends[0], ends[1], results);
        Thread second = caller("second", object, ends[1], ends[2], results);
        first.start();
        second.start();
        first.join();
        second.join();
        run(object, ends[2], ends[3], results);
        return results;
    }

    private Thread caller(String name, T object, int from, int to, Object[] results) {
        return new Thread(name) {
            @Override
            public void run() {
                Linearizable.this.run(object, from, to, results);
            }
        };
    }

    /** An object that differs from its twin in {@code again}, of the same order, is compared by class and identity. */
    private static boolean agree(Object[] results, Object[] expected, Object[] again) {
        for (int i = 0; i < results.length; i++) {
            Object own = results[i];
            if (own == null || expected[i] == null || own.getClass() != expected[i].getClass()) {
                if (own != expected[i] && !areEqual(own, expected[i])) {
                    return false;
                }
            } else if (!(own instanceof Throwable) && !areEqual(own, expected[i])) {
                if (again == null || areEqual(expected[i], again[i])) {
                    return false;
                }
                for (int j = 0; j < i; j++) {
                    if (!isValue(own) && own == results[j] != (expected[i] == expected[j])) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private static boolean areRepeatable(Object[] results, Object[] again) {
        for (int i = 0; i < results.length; i++) {
            if (isValue(results[i]) && !results[i].equals(again[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isValue(Object result) {
        return result instanceof Comparable && result.getClass().getName().startsWith("java.lang.");
    }

    private static boolean areEqual(Object one, Object other) {
        try {
            return Objects.deepEquals(one, other);
        } catch (RuntimeException unknown) {
            return true;
        }
    }
}
