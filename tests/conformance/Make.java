import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The arguments that rows make of their holes: null, aliased, and with methods of their own that call back. */
class Make extends Seen {
    /** A literal, an equal string that is another object, or null. */
    static String string(int kind, String text) {
        return kind % 10 == 0 ? null : watch(kind % 10 < 5 ? text : new String(text));
    }

    static StringBuilder builder(String text) {
        return watch(new StringBuilder(text));
    }

    static StringBuffer buffer(String text) {
        return watch(new StringBuffer(text));
    }

    static char[] chars(int kind, String text) {
        return kind % 10 == 0 ? null : watch(text.toCharArray());
    }

    static byte[] bytes(int kind, String text) {
        if (kind % 10 == 0) {
            return null;
        }
        byte[] bytes = new byte[text.length()];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) text.charAt(i);
        }
        return watch(bytes);
    }

    static int[] ints(int kind, int some, int other) {
        return kind % 10 == 0 ? null : watch(new int[] {some, 'a', other, some});
    }

    static Charset charset(int kind) {
        return switch (kind % 5) {
            case 0 -> null;
            case 1 -> StandardCharsets.ISO_8859_1;
            case 2 -> StandardCharsets.UTF_16;
            case 3 -> StandardCharsets.US_ASCII;
            default -> StandardCharsets.UTF_8;
        };
    }

    static Locale locale(int kind) {
        return switch (kind % 6) {
            case 0 -> null;
            case 1 -> new Locale("tr");
            case 2, 3 -> Locale.ROOT;
            default -> Locale.US;
        };
    }

    static CharSequence sequence(int kind, String text) {
        return switch (kind % 10) {
            case 0 -> null;
            case 1, 2, 3 -> first instanceof CharSequence same ? same : text;
            case 4 -> builder(text);
            case 5 -> buffer(text);
            case 6 -> new Letters(text, false);
            case 7 -> new Letters(text, true);
            default -> watch(text);
        };
    }

    static Object object(int kind, String text, int number) {
        return switch (kind % 6) {
            case 0 -> first;
            case 1 -> number;
            case 2 -> new Letters(null, kind > 30);
            default -> sequence(kind / 6, text);
        };
    }

    /** A box of any primitive type, or something that is none. */
    static Object boxed(int kind, long value) {
        return switch (kind % 10) {
            case 0 -> (Object) (value > 0);
            case 1 -> (Object) (byte) value;
            case 2 -> (Object) (char) value;
            case 3 -> (Object) (short) value;
            case 4 -> (Object) (int) value;
            case 5 -> (Object) value;
            case 6 -> (Object) (float) value;
            case 7 -> (Object) (double) value;
            case 8 -> "text";
            default -> null;
        };
    }

    static Class<?> type(int kind) {
        Class<?>[] types = {
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class,
            String.class, Object.class, void.class, null,
        };
        return types[kind % types.length];
    }

    /** An array of two elements of any type, or something that is none. */
    static Object array(int kind) {
        Class<?> type = type(kind);
        return type == null ? null : type == void.class ? "text" : watch(Array.newInstance(type, 2));
    }

    /** A class of each kind that reflection tells apart. */
    static Class<?> shape(int kind) {
        class Local {}
        Object anonymous = new Object() {};
        Class<?>[] shapes = {
            int.class, void.class, int[][].class, Holder[].class, Hidden[].class, Object.class, String.class,
            Runnable.class, Map.Entry.class, Make.class, Holder.class, Hidden.class, Pair.class, Colour.class,
            Colour.GREEN.getClass(), Closed.class, Local.class, anonymous.getClass(), Sorted.class, Mark.class,
        };
        return shapes[kind % shapes.length];
    }

    /** Text of the program's own. One that meddles appends to the call's receiver the first time that it is read. */
    static final class Letters implements CharSequence {
        private final String text;
        private boolean meddles;

        Letters(String text, boolean meddles) {
            this.text = text;
            this.meddles = meddles;
        }

        private void called(String name, int argument) {
            callback(name, argument);
            if (meddles && first instanceof StringBuilder builder) {
                builder.append('!');
            }
            meddles = false;
        }

        @Override
        public int length() {
            called("length", 0);
            return text.length();
        }

        @Override
        public char charAt(int index) {
            called("charAt", index);
            return text.charAt(index);
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            called("subSequence", start);
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            called("toString", 0);
            return text;
        }

        @Override
        public boolean equals(Object other) {
            called("equals", 0);
            return other == this;
        }

        @Override
        public int hashCode() {
            called("hashCode", 0);
            return 7;
        }
    }

    /** A key with a hash of its own choosing. It claims to equal the box of its id, which does not agree. */
    static class Key {
        final int hash;
        final int id;

        Key(int hash, int id) {
            this.hash = hash;
            this.id = id;
        }

        @Override
        public int hashCode() {
            callback("hashCode", id);
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            callback("equals", id);
            return other instanceof Key key ? key.id == id : other instanceof Integer box && box == id;
        }
    }

    static final class Sorted extends Key implements Comparable<Sorted> {
        Sorted(int hash, int id) {
            super(hash, id);
        }

        @Override
        public int compareTo(Sorted other) {
            callback("compareTo", id);
            return Integer.compare(id, other.id);
        }
    }

    static Object key(int kind, int hash, int id) {
        return switch (kind % 12) {
            case 0 -> null;
            case 1, 2 -> new Key(hash, id);
            case 3 -> new Key(id, id);
            case 4 -> new Sorted(hash, id);
            case 5 -> (Object) (long) id;
            case 6 -> "k" + (id & 7);
            case 7 -> id * 16;
            default -> id;
        };
    }

    /** A table that maps each key to its position. */
    static Map<Object, Object> table(int kind, Object... keys) {
        Map<Object, Object> table = switch (kind % 6) {
            case 0 -> new Hashtable<>();
            case 1 -> new ConcurrentHashMap<>();
            case 2 -> new LinkedHashMap<>(4, 0.75f, true);
            case 3 -> new HashMap<>(2);
            default -> new HashMap<>();
        };
        return filled(table, keys);
    }

    static Map<Object, Object> map(Object... keys) {
        return filled(new HashMap<>(), keys);
    }

    static Map<Object, Object> filled(Map<Object, Object> table, Object... keys) {
        for (int i = 0; i < keys.length; i++) {
            see(table.put(keys[i], i));
        }
        return table;
    }

    /** For a list whose order the JVM does not promise. */
    static List<String> sortedTexts(Object[] values) {
        List<String> texts = new ArrayList<>();
        for (Object value : values) {
            texts.add("<" + value + ">");
        }
        texts.sort(null);
        return texts;
    }

    /** A field and a method of each type, for reflection. */
    public static class Holder implements Cloneable {
        public static final int CONSTANT = 3;

        public boolean z = true;
        public byte b = -2;
        public char c = 'c';
        public short h = 300;
        public int i = 5;
        public long l = 6;
        public float f = 1.5f;
        public double d = 2.5;
        public String s = "s";
        public final int fixed = Integer.parseInt("9");

        public Holder() {}

        public Holder(int i) {
            this.i = 100 / i;
        }

        public boolean z(boolean value) {
            return value;
        }

        public byte b(byte value) {
            return value;
        }

        public char c(char value) {
            return value;
        }

        public short h(short value) {
            return value;
        }

        public int i(int value) {
            return 100 / value;
        }

        public long l(long value) {
            return value;
        }

        public float f(float value) {
            return value;
        }

        public double d(double value) {
            return value;
        }

        public static void s(String value) {
            callback("s", value.length());
        }

        @Override
        public Holder clone() throws CloneNotSupportedException {
            return (Holder) super.clone();
        }
    }

    static java.lang.reflect.Field field(int kind) throws NoSuchFieldException {
        String[] names = {"z", "b", "c", "h", "i", "l", "f", "d", "fixed", "CONSTANT", "s", "i"};
        return Holder.class.getField(names[kind % names.length]);
    }

    static java.lang.reflect.Method method(int kind) throws NoSuchMethodException {
        return Holder.class.getMethod("zbchilfds".substring(kind % 9, kind % 9 + 1), type(kind % 9));
    }

    /** A receiver for a member of {@link Holder}, which mostly fits. */
    static Object receiver(int kind) {
        return kind % 10 == 0 ? null : kind % 10 == 1 ? "text" : new Holder();
    }

    private abstract static class Hidden<T extends Number> extends ArrayList<T> {}

    record Pair(int left, List<String> right) {}

    enum Colour {
        RED,
        GREEN {}
    }

    sealed interface Closed {
        final class Only implements Closed {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.METHOD, ElementType.FIELD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
    @interface Mark {
        int number() default 1;

        long big() default 1L << 40;

        float part() default 0.5f;

        double whole() default 2.5;

        String[] names() default {"a", "b"};

        ElementType unit() default ElementType.FIELD;

        Class<?> type() default int[].class;
    }

    @Mark(number = 7)
    public static class Marked extends @Mark Object implements java.io.Serializable {
        @Mark(names = "c")
        public int count;

        @Mark(number = 2)
        public static int twice(@Mark int value) {
            return 2 * value;
        }
    }

    record Noted(@Mark(number = 3) int value) implements java.io.Serializable {}

    static MethodHandle twice() throws ReflectiveOperationException {
        return MethodHandles.lookup().findStatic(Marked.class, "twice", MethodType.methodType(int.class, int.class));
    }

    static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    static sun.misc.Unsafe unsafe() throws ReflectiveOperationException {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (sun.misc.Unsafe) field.get(null);
    }

    static Path tree() throws java.io.IOException {
        Path root = Files.createTempDirectory("tree");
        Files.write(root.resolve("f"), new byte[] {'a', '\n', 'b', 'c', 'd'});
        Files.createFile(Files.createDirectory(root.resolve("d")).resolve("g"));
        Files.createDirectory(root.resolve("e"));
        return root;
    }

    static Path inside(Path tree, int choice) {
        String[] names = {"f", "d", "e", "new", "d/g", "none/new", "f/new", "e/new"};
        return tree.resolve(names[choice % names.length]);
    }

    static Path place(int choice) throws java.io.IOException {
        return inside(tree(), choice);
    }

    static StandardOpenOption option(int choice) {
        String[] names = {"WRITE", "CREATE", "APPEND", "CREATE_NEW", "TRUNCATE_EXISTING", "READ"};
        return StandardOpenOption.valueOf(names[choice % names.length]);
    }

    /** The result, or the class of the exception, whose message would name the temporary folder. */
    static Object outcome(java.util.concurrent.Callable<?> call) {
        try {
            return call.call();
        } catch (Exception thrown) {
            return thrown.getClass();
        }
    }
}
