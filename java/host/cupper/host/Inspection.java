package cupper.host;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers what a test can assert about some values. */
final class Inspection {
    /** For each value that is added. */
    private static final int MOST_FACTS = 10;
    private static final int DEEPEST = 2;
    private static final int FIRST_ELEMENTS = 3;

    /** Beside those of java.time and java.math, the JDK's classes whose text says all about them. */
    private static final Set<String> PRINTABLE = Set.of("java.io.CharArrayWriter", "java.io.StringWriter",
            "java.lang.StringBuffer", "java.lang.StringBuilder", "java.net.URI", "java.util.BitSet",
            "java.util.Locale", "java.util.OptionalDouble", "java.util.OptionalInt", "java.util.OptionalLong",
            "java.util.UUID", "java.util.concurrent.atomic.AtomicBoolean", "java.util.concurrent.atomic.AtomicInteger",
            "java.util.concurrent.atomic.AtomicLong", "java.util.regex.Pattern");

    /** A value, with the expression that gives it and that expression's type. */
    private record Part(String expression, Class<?> type, Object value, String label, int depth) {
        Part member(String receiver, String selector, Class<?> type, Object value, String label) {
            return new Part(receiver.concat(selector), type, value, label.isEmpty() ? this.label : label, depth + 1);
        }
    }

    final List<Fact> facts = new ArrayList<>();

    private final JavaText java;
    private final Getters getters;
    private int limit;

    Inspection(JavaText java, Getters getters) {
        this.java = java;
        this.getters = getters;
    }

    void add(String expression, Class<?> type, Object value) throws IOException {
        limit = facts.size() + MOST_FACTS;
        look(new Part(expression, type, value, "", 0));
    }

    void same(String variable, String expression) {
        facts.add(new Fact(Fact.About.RESULT, join("assertSame(", variable, ", "), expression, "", "the same object"));
    }

    private void look(Part part) throws IOException {
        Object value = part.value();
        String literal = java.literal(value);
        if (value == null) {
            note(part, "assertNull(", part.expression(), "null");
        } else if (part.type() == boolean.class) {
            note(part, value.equals(true) ? "assertTrue(" : "assertFalse(", part.expression(), literal);
        } else if (literal != null) {
            String shown = value instanceof Enum<?> constant ? constant.name() : literal;
            note(part, join("assertEquals(", literal, ", "), part.expression(), shown);
        } else if (value.getClass().isArray()) {
            array(part);
        } else if (value.getClass().getClassLoader() instanceof ProgramLoader) {
            object(part);
        } else {
            library(part);
        }
    }

    private void note(Part part, String check, String expression, String shown) {
        if (facts.size() < limit) {
            facts.add(new Fact(Fact.About.RESULT, check, expression, part.label(), shown));
        }
    }

    /** The part as the receiver of a member of {@code type}. */
    private String as(Part part, Class<?> type) {
        boolean fits = type.isAssignableFrom(part.type());
        return fits ? part.expression() : join("((", java.name(type), ") ", part.expression(), ")");
    }

    private void array(Part part) throws IOException {
        Object array = part.value();
        Class<?> type = array instanceof Object[] ? Object[].class : array.getClass();
        String elements = java.elements(array);
        String receiver = as(part, type);
        if (elements != null) {
            String check = join("assertArrayEquals(new ", type.getSimpleName(), " {", elements, "}, ");
            note(part, check, receiver, elements.isEmpty() ? "an empty array" : join("{", elements, "}"));
            return;
        }
        look(part.member(receiver, ".length", int.class, Array.getLength(array), "length"));
        for (int i = 0; i < Math.min(Array.getLength(array), FIRST_ELEMENTS) && part.depth() < DEEPEST; i++) {
            String index = join("[", Integer.toString(i), "]");
            look(part.member(receiver, index, type.getComponentType(), Array.get(array, i), "element"));
        }
    }

    private void library(Part part) throws IOException {
        Object value = part.value();
        String name = value.getClass().getName();
        if (PRINTABLE.contains(name) || name.startsWith("java.time.") || name.startsWith("java.math.")) {
            look(part.member(part.expression(), ".toString()", String.class, value.toString(), ""));
        } else if (value instanceof String text) {
            look(part.member(as(part, String.class), ".length()", int.class, text.length(), "length"));
        } else if (value instanceof Date date) {
            look(part.member(as(part, Date.class), ".getTime()", long.class, date.getTime(), "time"));
        } else if (value instanceof ByteArrayOutputStream bytes) {
            String receiver = as(part, ByteArrayOutputStream.class);
            look(part.member(receiver, ".toByteArray()", byte[].class, bytes.toByteArray(), ""));
        } else if (value instanceof Optional<?> optional && optional.isPresent()) {
            look(part.member(as(part, Optional.class), ".get()", Object.class, optional.get(), ""));
        } else if (value instanceof Optional<?>) {
            note(part, "assertEquals(java.util.Optional.empty(), ", part.expression(), "nothing");
        } else if (value instanceof Collection<?> collection && name.startsWith("java.util.")) {
            collection(part, collection);
        } else if (value instanceof Map<?, ?> map && name.startsWith("java.util.")) {
            map(part, map);
        }
    }

    private void collection(Part part, Collection<?> collection) throws IOException {
        Object[] all = collection.toArray();
        if (collection instanceof Set<?> && java.elements(all) != null) {
            sortByText(all);
        }
        // A lone null would be taken for all the elements.
        String elements = all.length == 1 && all[0] == null ? "(Object) null" : java.elements(all);
        if (elements != null && (collection instanceof List<?> || collection instanceof Set<?>)) {
            String list = join("java.util.Arrays.asList(", elements, ")");
            String expected = collection instanceof Set<?> ? join("new java.util.HashSet<>(", list, ")") : list;
            String shown = elements.isEmpty() ? "no elements" : join("[", elements, "]");
            note(part, join("assertEquals(", expected, ", "), part.expression(), shown);
            return;
        }
        look(part.member(as(part, Collection.class), ".size()", int.class, all.length, "size"));
        int shown = collection instanceof List<?> && part.depth() < DEEPEST ? FIRST_ELEMENTS : 0;
        for (int i = 0; i < Math.min(all.length, shown); i++) {
            String get = join(".get(", Integer.toString(i), ")");
            look(part.member(as(part, List.class), get, Object.class, all[i], "element"));
        }
    }

    private void map(Part part, Map<?, ?> map) throws IOException {
        String receiver = as(part, Map.class);
        look(part.member(receiver, ".size()", int.class, map.size(), "size"));
        Object[] keys = map.keySet().toArray();
        if (java.elements(keys) != null && part.depth() < DEEPEST) {
            sortByText(keys);
            for (Object key : Arrays.copyOf(keys, Math.min(keys.length, FIRST_ELEMENTS))) {
                look(part.member(receiver, join(".get(", java.literal(key), ")"), Object.class, map.get(key), "value"));
            }
        }
    }

    /** The order of some sets differs from run to run. */
    private void sortByText(Object[] values) {
        Arrays.sort(values, (one, other) -> java.literal(one).compareTo(java.literal(other)));
    }

    /** An object inside another is told by its text alone, if it has one. */
    private void object(Part part) throws IOException {
        Class<?> own = part.value().getClass();
        List<String> names = getters.of(own);
        if (part.depth() > 0 && names.contains("toString")) {
            names = List.of("toString");
        } else if (part.depth() >= DEEPEST) {
            return;
        }
        for (String name : names) {
            Method declared = find(part.type(), name);
            Method method = declared == null && java.name(own) != null ? find(own, name) : declared;
            // A test could not tell what type javac infers for a generic method.
            if (method == null || method.getTypeParameters().length > 0) {
                continue;
            }
            try {
                method.setAccessible(true);
                Object value = method.invoke(part.value());
                String receiver = declared == null ? as(part, own) : part.expression();
                if (value != part.value() && (part.depth() == 0 || !isOfClass(value, own))) {
                    look(part.member(receiver, join(".", name, "()"), method.getReturnType(), value, label(name)));
                }
            } catch (InvocationTargetException | IllegalAccessException unanswered) {
                continue;
            }
        }
    }

    private static boolean isOfClass(Object value, Class<?> type) {
        return value != null && value.getClass() == type;
    }

    private static Method find(Class<?> type, String name) {
        try {
            return (type.isInterface() && name.equals("toString") ? Object.class : type).getMethod(name);
        } catch (NoSuchMethodException | LinkageError absent) {
            return null;
        }
    }

    private static String label(String getter) {
        if (getter.length() > 3 && getter.startsWith("get") && Character.isUpperCase(getter.charAt(3))) {
            return Character.toString(Character.toLowerCase(getter.charAt(3))).concat(getter.substring(4));
        }
        return getter.equals("toString") ? "" : getter;
    }

    /** The first use of {@code +} on strings takes longer than the JVM takes to start. */
    private static String join(String... pieces) {
        return String.join("", pieces);
    }
}
