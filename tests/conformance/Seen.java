import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import org.sosy_lab.sv_benchmarks.Verifier;

/**
 * Notes all that a program could tell of a call. It runs on the JVM and in the interpreter alike.
 *
 * <p>The static analysis gets no array for notes. It gets a summary of the JVM's outcome, and must find it possible.
 */
class Seen {
    static final int MOST_NOTES = 2000;

    private static final int MOST_ELEMENTS = 100;
    private static final int MOST_WATCHED = 8;

    /** Strings and longs. */
    private static Object[] notes;

    private static int noted;
    private static Object[] watched;
    private static int watching;
    private static long callbacks;
    private static long realEnding;
    private static long realMeasure;
    private static long realCallbacks;

    /** The first object that the call watches, which later arguments may be as well. */
    static Object first;

    /** Only the JVM has one. It gathers what a contract speaks of. */
    interface Observer {
        void watches(Object argument);

        void ends(Object result, Throwable thrown);
    }

    static Observer observer;

    static void begin(Object[] into, long ending, long measure, long calls) {
        notes = into;
        watched = into == null ? null : new Object[MOST_WATCHED];
        noted = watching = 0;
        callbacks = 0;
        first = null;
        realEnding = ending;
        realMeasure = measure;
        realCallbacks = calls;
    }

    /** What is seen later is compared with this object, and the object itself is seen at the end of the call. */
    static <T> T watch(T object) {
        if (first == null) {
            first = object;
        }
        if (observer != null) {
            observer.watches(object);
        }
        if (notes != null && object != null && watching < MOST_WATCHED) {
            watched[watching++] = object;
        }
        return object;
    }

    /** For a method that the JDK calls. */
    static void callback(String name, long argument) {
        callbacks++;
        note(name);
        note(argument);
    }

    private static void note(Object entry) {
        if (notes != null) {
            if (noted == MOST_NOTES) {
                throw new OutOfMemoryError("too many notes");
            }
            notes[noted++] = entry;
        }
    }

    static void see(boolean value) {
        note(value ? 1L : 0L);
    }

    static void see(long value) {
        note(value);
    }

    static void see(double value) {
        note(Double.doubleToLongBits(value));
    }

    /** Its class, which objects it is, and its contents. */
    static void see(Object value) {
        if (notes == null) {
            return;
        }
        if (value == null) {
            note("null");
            return;
        }
        note(value.getClass().isHidden() ? "a lambda" : value.getClass().getName());
        for (int i = 0; i < watching; i++) {
            see(value == watched[i]);
        }
        if (value instanceof String text) {
            note(text);
            see(new String(text).intern() == text);
        } else if (!seeBox(value) && !seeArray(value)) {
            seeContents(value);
        }
    }

    /** Something that may throw, without ending the row. */
    interface Attempt {
        Object run() throws Throwable;
    }

    static void attempt(Attempt attempt) {
        Object outcome;
        try {
            outcome = attempt.run();
        } catch (Throwable thrown) {
            outcome = thrown;
        }
        see(outcome);
    }

    private static boolean seeBox(Object value) {
        if (value instanceof Boolean box) {
            see((boolean) box);
            see(box == Boolean.valueOf(box.booleanValue()));
        } else if (value instanceof Character box) {
            see((char) box);
            see(box == Character.valueOf(box.charValue()));
        } else if (value instanceof Byte box) {
            see((byte) box);
            see(box == Byte.valueOf(box.byteValue()));
        } else if (value instanceof Short box) {
            see((short) box);
            see(box == Short.valueOf(box.shortValue()));
        } else if (value instanceof Integer box) {
            see((int) box);
            see(box == Integer.valueOf(box.intValue()));
        } else if (value instanceof Long box) {
            see((long) box);
            see(box == Long.valueOf(box.longValue()));
        } else if (value instanceof Float || value instanceof Double) {
            see(((Number) value).doubleValue());
        } else {
            return false;
        }
        return true;
    }

    private static boolean seeArray(Object value) {
        if (!value.getClass().isArray()) {
            return false;
        }
        int length = java.lang.reflect.Array.getLength(value);
        see(length);
        for (int i = 0; i < length && i < MOST_ELEMENTS; i++) {
            if (value instanceof Object[] array) {
                see(array[i] == array ? "itself" : array[i]);
            } else if (value instanceof boolean[] array) {
                see(array[i]);
            } else if (value instanceof byte[] array) {
                see(array[i]);
            } else if (value instanceof char[] array) {
                see(array[i]);
            } else if (value instanceof short[] array) {
                see(array[i]);
            } else if (value instanceof int[] array) {
                see(array[i]);
            } else if (value instanceof long[] array) {
                see(array[i]);
            } else if (value instanceof float[] array) {
                see(array[i]);
            } else {
                see(((double[]) value)[i]);
            }
        }
        return true;
    }

    private static void seeContents(Object value) {
        if (value instanceof StringBuilder builder) {
            note(builder.toString());
            see(builder.capacity());
        } else if (value instanceof StringBuffer buffer) {
            note(buffer.toString());
            see(buffer.capacity());
        } else if (value instanceof OutOfMemoryError error) {
            throw error;
        } else if (value instanceof Throwable thrown) {
            see(thrown.getMessage());
            see(thrown.getCause());
        } else if (value instanceof Class<?> type) {
            note(type.isHidden() ? "a lambda" : type.getName());
        } else if (value instanceof Make.Key key) {
            see(key.id);
        } else if (value instanceof Enum<?> constant) {
            note(constant.name());
        } else if (value instanceof Optional<?> optional) {
            see(optional.orElse(null));
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, mapped) -> see(new Object[] {key, mapped}));
        } else if (value instanceof Collection<?> collection) {
            collection.forEach(Seen::see);
        } else if (value instanceof BaseStream<?, ?> stream) {
            seeContents(stream.spliterator());
        } else if (value instanceof Spliterator<?> spliterator) {
            see(spliterator.characteristics());
            see(spliterator.estimateSize());
            spliterator.forEachRemaining(Seen::see);
        }
    }

    static void returned(boolean value) {
        end(0, value ? 1 : 0);
    }

    static void returned(long value) {
        end(0, value);
    }

    static void returned(double value) {
        see(value);
        end(0, 0);
    }

    static void returned(Object value) {
        if (observer != null) {
            observer.ends(value, null);
        }
        see(value);
        if (value == null) {
            end(1, 0);
        } else if (value instanceof String text) {
            end(2, text.length());
        } else if (value instanceof StringBuilder builder) {
            end(3, builder.length());
        } else if (value instanceof StringBuffer buffer) {
            end(4, buffer.length());
        } else if (value instanceof Object[] array) {
            end(5, array.length);
        } else if (value instanceof char[] array) {
            end(6, array.length);
        } else if (value instanceof byte[] array) {
            end(7, array.length);
        } else if (value instanceof Integer box) {
            end(8, box);
        } else {
            end(9, 0);
        }
    }

    static void threw(Throwable thrown) {
        if (observer != null) {
            observer.ends(null, thrown);
        }
        see(thrown);
        if (thrown instanceof StringIndexOutOfBoundsException) {
            end(-1, 0);
        } else if (thrown instanceof ArrayIndexOutOfBoundsException) {
            end(-2, 0);
        } else if (thrown instanceof IndexOutOfBoundsException) {
            end(-3, 0);
        } else if (thrown instanceof NumberFormatException) {
            end(-4, 0);
        } else if (thrown instanceof IllegalArgumentException) {
            end(-5, 0);
        } else if (thrown instanceof NullPointerException) {
            end(-6, 0);
        } else if (thrown instanceof ArithmeticException) {
            end(-7, 0);
        } else if (thrown instanceof NegativeArraySizeException) {
            end(-8, 0);
        } else if (thrown instanceof ArrayStoreException) {
            end(-9, 0);
        } else if (thrown instanceof IllegalStateException) {
            end(-10, 0);
        } else if (thrown instanceof RuntimeException) {
            end(-11, 0);
        } else if (thrown instanceof IOException) {
            end(-12, 0);
        } else if (thrown instanceof Exception) {
            end(-13, 0);
        } else {
            end(-14, 0);
        }
    }

    /** The summary: how the call ended, a number that measures its result, and how often it called back. */
    private static void end(long ending, long measure) {
        if (notes == null) {
            Verifier.assume(ending == realEnding);
            Verifier.assume(measure == realMeasure);
            Verifier.assume(callbacks == realCallbacks);
            return;
        }
        int count = watching;
        watching = 0;
        for (int i = 0; i < count; i++) {
            if (!(watched[i] instanceof String)) {
                see(watched[i]);
            }
        }
        see(ending);
        see(measure);
        see(callbacks);
    }
}
