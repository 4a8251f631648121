package cupper;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What a client can see of a value without calling the program, as it was at one time. Written by Cupper. */
public final class Shown {
    /** How two compare. A later one is further apart. */
    enum Likeness {
        SAME,
        /** They may differ in something that is not looked at. */
        DOUBTFUL,
        DIFFERENT
    }

    private enum Kind {
        /** Null, a string, a box or a copy of an array of primitives. */
        PLAIN,
        /** Another value of the JDK that cannot change. */
        VALUE,
        /** An enum constant or a class. */
        NAME,
        SEQUENCE,
        UNORDERED,
        OPAQUE
    }

    public interface Call {
        Object run() throws Throwable;
    }

    public interface Action {
        void run() throws Throwable;
    }

    private static final String FORMER = "cupper.old.";
    private static final int DEEPEST = 6;
    private static final String[] VALUES = {"java.math.", "java.time.", "java.util.Optional", "java.util.UUID",
        "java.util.Locale", "java.util.Currency", "java.net.URI", "java.io.File"};

    private final Kind kind;
    private final Object value;
    private final Shown[] parts;
    /** Its place among the objects that can change; -1 for others. */
    private int identity = -1;

    private Shown(Kind kind, Object value, Shown[] parts) {
        this.kind = kind;
        this.value = value;
        this.parts = parts;
    }

    /** Adds the objects that can change to {@code kept}, unless they are there. */
    static Shown of(Object object, List<Object> kept) {
        return of(object, kept, 0);
    }

    private static Shown of(Object object, List<Object> kept, int depth) {
        if (object == null || isPlain(object) || object == Void.TYPE) {
            return new Shown(Kind.PLAIN, object, null);
        } else if (object instanceof Enum) {
            return new Shown(Kind.NAME, ((Enum<?>) object).name(), null);
        } else if (object instanceof Class) {
            return new Shown(Kind.NAME, nameOf((Class<?>) object), null);
        } else if (object instanceof Optional) {
            Object held = ((Optional<?>) object).orElse(null);
            return withParts(Kind.SEQUENCE, held == null ? new Object[0] : new Object[] {held}, kept, depth);
        } else if (isValue(object.getClass().getName())) {
            return new Shown(Kind.VALUE, object, null);
        }
        int identity = 0;
        while (identity < kept.size() && kept.get(identity) != object) {
            identity++;
        }
        if (identity == kept.size()) {
            kept.add(object);
        }
        Shown shown = depth > DEEPEST ? opaque(object) : contents(object, kept, depth);
        shown.identity = identity;
        return shown;
    }

    private static Shown contents(Object object, List<Object> kept, int depth) {
        if (object instanceof Object[]) {
            return withParts(Kind.SEQUENCE, (Object[]) object, kept, depth);
        } else if (object.getClass().isArray()) {
            return new Shown(Kind.PLAIN, copy(object), null);
        } else if (object instanceof StringBuilder || object instanceof StringBuffer) {
            return new Shown(Kind.PLAIN, object.toString(), null);
        } else if (object instanceof Collection) {
            Kind kind = object instanceof Set ? Kind.UNORDERED : Kind.SEQUENCE;
            return withParts(kind, ((Collection<?>) object).toArray(), kept, depth);
        } else if (!(object instanceof Map)) {
            return opaque(object);
        }
        List<Shown> entries = new ArrayList<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) object).entrySet()) {
            entries.add(withParts(Kind.SEQUENCE, new Object[] {entry.getKey(), entry.getValue()}, kept, depth));
        }
        return new Shown(Kind.UNORDERED, null, entries.toArray(new Shown[0]));
    }

    private static Shown opaque(Object object) {
        return new Shown(Kind.OPAQUE, object.getClass(), null);
    }

    static Shown ofArguments(Object[] arguments, List<Object> kept) {
        return withParts(Kind.SEQUENCE, arguments, kept, 0);
    }

    private static Shown withParts(Kind kind, Object[] objects, List<Object> kept, int depth) {
        Shown[] parts = new Shown[objects.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = of(objects[i], kept, depth + 1);
        }
        return new Shown(kind, null, parts);
    }

    private static boolean isPlain(Object object) {
        return object instanceof String || object instanceof Integer || object instanceof Long
                || object instanceof Double || object instanceof Boolean || object instanceof Character
                || object instanceof Float || object instanceof Byte || object instanceof Short;
    }

    private static boolean isValue(String name) {
        for (String start : VALUES) {
            if (name.startsWith(start)) {
                return !name.startsWith("java.time.format.") && (!name.startsWith("java.io.") || name.equals(start));
            }
        }
        return false;
    }

    /** The name that a class has in its own version. */
    static String nameOf(Class<?> type) {
        return type.getName().replace(FORMER, "");
    }

    /** Of an array of primitives. The interpreter does this in one step. */
    static Object copy(Object array) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
        System.arraycopy(array, 0, copy, 0, Array.getLength(array));
        return copy;
    }

    /** Of plain values. The interpreter does this in one step, whatever the length of an array. */
    static boolean areEqual(Object one, Object other) {
        return Objects.deepEquals(one, other);
    }

    Likeness compare(Shown other) {
        Likeness likeness = compareContents(other);
        return likeness == Likeness.SAME && identity != other.identity ? Likeness.DOUBTFUL : likeness;
    }

    private Likeness compareContents(Shown other) {
        if (kind == Kind.OPAQUE || other.kind == Kind.OPAQUE) {
            boolean hasNull = kind == Kind.PLAIN && value == null || other.kind == Kind.PLAIN && other.value == null;
            return hasNull ? Likeness.DIFFERENT : kind == other.kind ? Likeness.SAME : Likeness.DOUBTFUL;
        } else if (parts == null || other.parts == null) {
            boolean same = kind == other.kind
                    && (kind == Kind.VALUE ? value.equals(other.value) : areEqual(value, other.value));
            return same ? Likeness.SAME : Likeness.DIFFERENT;
        } else if (parts.length != other.parts.length) {
            return Likeness.DIFFERENT;
        }
        Likeness worst = Likeness.SAME;
        for (int i = 0; i < parts.length && worst != Likeness.DIFFERENT; i++) {
            Likeness likeness = parts[i].compare(other.parts[i]);
            worst = likeness == Likeness.SAME ? worst : likeness;
        }
        boolean isUnordered = kind == Kind.UNORDERED || other.kind == Kind.UNORDERED;
        return worst == Likeness.DIFFERENT && isUnordered && mayBeIn(other) ? Likeness.DOUBTFUL : worst;
    }

    private boolean mayBeIn(Shown other) {
        for (Shown part : parts) {
            boolean isThere = false;
            for (int i = 0; i < other.parts.length && !isThere; i++) {
                isThere = part.compare(other.parts[i]) != Likeness.DIFFERENT;
            }
            if (!isThere) {
                return false;
            }
        }
        return true;
    }

    String partsText() {
        StringBuilder text = new StringBuilder();
        for (Shown part : parts) {
            text.append(text.length() == 0 ? "" : ", ").append(part);
        }
        return text.toString();
    }

    @Override
    public String toString() {
        if (kind == Kind.OPAQUE) {
            return "an object";
        } else if (parts != null) {
            return "[".concat(partsText()).concat("]");
        } else if (kind == Kind.PLAIN && value instanceof String) {
            return quoted((String) value, '"');
        } else if (value instanceof Character) {
            return quoted(value.toString(), '\'');
        }
        String text = Arrays.deepToString(new Object[] {value});
        return value == Void.TYPE ? "normally" : escaped(text.substring(1, text.length() - 1), '\\');
    }

    private static String quoted(String text, char quote) {
        return new StringBuilder().append(quote).append(escaped(text, quote)).append(quote).toString();
    }

    private static String escaped(String text, char quote) {
        StringBuilder escaped = new StringBuilder();
        for (char c : text.toCharArray()) {
            if (c == '\n' || c == quote || c == '\\') {
                escaped.append('\\').append(c == '\n' ? 'n' : c);
            } else if (c < ' ' || c > '~') {
                escaped.append("\\u").append(Integer.toHexString(0x10000 + c), 1, 5);
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** For tests: how a call ends, in the words of a finding. */
    public static String outcome(Call call) {
        try {
            return "returns ".concat(of(call.run(), new ArrayList<>()).toString());
        } catch (Throwable thrown) {
            return "throws ".concat(nameOf(thrown.getClass()));
        }
    }

    public static String outcome(Action action) {
        return outcome(new Call() {
            @Override
            public Object run() throws Throwable {
                action.run();
                return Void.TYPE;
            }
        });
    }

    /** For tests: what a call prints, in the words of a finding. */
    public static String output(Action action) {
        return Output.of(action);
    }

    /** Apart, since a JVM that has loaded it serves no other replay. */
    private static final class Output {
        static String of(Action action) {
            PrintStream out = System.out;
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            System.setOut(new PrintStream(bytes, true));
            outcome(action);
            System.setOut(out);
            return "prints ".concat(quoted(bytes.toString().replace(System.lineSeparator(), "\n"), '"'));
        }
    }
}
