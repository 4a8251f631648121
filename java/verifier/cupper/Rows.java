package cupper;

import static cupper.Annotated.call;
import static cupper.Annotated.callOr;

import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.BaseStream;

/** The arguments that a {@code ParameterizedTest} lists for itself. */
final class Rows {
    private static final String PROVIDERS = "org.junit.jupiter.params.provider.";
    private static final String[] VALUES = {
        "shorts", "bytes", "ints", "longs", "floats", "doubles", "chars", "booleans", "strings", "classes",
    };

    private final Class<?> type;
    private final Object instance;
    private final Method test;
    private final List<Object[]> rows = new ArrayList<>();

    private Rows(Class<?> type, Object instance, Method test) {
        this.type = type;
        this.instance = instance;
        this.test = test;
    }

    /** Null for any other kind of test. */
    static List<Object[]> of(Class<?> type, Object instance, Method test, List<Annotation> annotations) throws Throwable {
        if (!Annotated.has(annotations, "org.junit.jupiter.params.ParameterizedTest")) {
            return null;
        }
        for (Parameter parameter : test.getParameters()) {
            for (Annotation annotation : parameter.getAnnotations()) {
                if (Annotated.name(annotation).startsWith("org.junit.jupiter.params.")) {
                    throw unsupported(annotation);
                }
            }
        }
        Rows all = new Rows(type, instance, test);
        for (Annotation annotation : annotations) {
            if (Annotated.name(annotation).startsWith(PROVIDERS) && !Annotated.name(annotation).endsWith("Sources")) {
                all.addSource(annotation);
            }
        }
        if (all.rows.isEmpty()) {
            throw Arbitrary.unsupported("a parameterised test without rows");
        }
        return all.rows;
    }

    private static Error unsupported(Annotation annotation) {
        return Arbitrary.unsupported("this use of @".concat(Annotated.simpleName(annotation)));
    }

    private void addSource(Annotation source) throws Throwable {
        switch (Annotated.simpleName(source)) {
            case "NullSource" -> add(new Object[] {null});
            case "EmptySource" -> add(new Object[] {empty(source)});
            case "NullAndEmptySource" -> {
                add(new Object[] {null});
                add(new Object[] {empty(source)});
            }
            case "ValueSource" -> {
                for (String element : VALUES) {
                    for (Iterator<?> values = elements(call(source, element)); values.hasNext(); ) {
                        add(new Object[] {values.next()});
                    }
                }
            }
            case "EnumSource" -> addConstants(source);
            case "CsvSource" -> addLines(source);
            case "MethodSource" -> {
                String[] names = (String[]) call(source, "value");
                for (String name : names.length == 0 ? new String[] {""} : names) {
                    addProvided(name.isEmpty() ? test.getName() : name, source);
                }
            }
            default -> throw unsupported(source);
        }
    }

    private Object empty(Annotation source) {
        Class<?> first = test.getParameterTypes()[0];
        if (first.isArray()) {
            return Array.newInstance(first.getComponentType(), 0);
        }
        Object empty = first == String.class ? "" : first == Set.class ? Set.of() : first == Map.class ? Map.of() : List.of();
        if (!first.isInstance(empty)) {
            throw unsupported(source);
        }
        return empty;
    }

    private void addConstants(Annotation source) throws Throwable {
        Class<?> named = (Class<?>) call(source, "value");
        List<String> names = List.of((String[]) call(source, "names"));
        String mode = call(source, "mode").toString();
        if (mode.startsWith("MATCH") || !callOr(source, "from", "").equals("") || !callOr(source, "to", "").equals("")) {
            throw unsupported(source);
        }
        for (Object constant : (named.getName().startsWith(PROVIDERS) ? test.getParameterTypes()[0] : named).getEnumConstants()) {
            if (names.isEmpty() || names.contains(((Enum<?>) constant).name()) == mode.equals("INCLUDE")) {
                add(new Object[] {constant});
            }
        }
    }

    private void addLines(Annotation source) throws Throwable {
        List<String> lines = new ArrayList<>(List.of((String[]) call(source, "value")));
        for (String line : ((String) callOr(source, "textBlock", "")).split("\n")) {
            if (!line.isBlank() && !line.startsWith("#")) {
                lines.add(line);
            }
        }
        char single = (Character) call(source, "delimiter");
        String text = (String) call(source, "delimiterString");
        String delimiter = !text.isEmpty() ? text : single != 0 ? String.valueOf(single) : ",";
        String quote = callOr(source, "quoteCharacter", '\'').toString();
        if (!(Boolean) callOr(source, "ignoreLeadingAndTrailingWhitespace", true)) {
            throw unsupported(source);
        }
        int first = (Boolean) callOr(source, "useHeadersInDisplayName", false) ? 1 : 0;
        for (String line : lines.subList(first, lines.size())) {
            add(cells(line, delimiter, quote, source).toArray());
        }
    }

    private static List<String> cells(String line, String delimiter, String quote, Annotation source) throws Throwable {
        List<String> cells = new ArrayList<>();
        for (String rest = line; rest != null; ) {
            boolean isQuoted = rest.stripLeading().startsWith(quote);
            int closing = isQuoted ? rest.indexOf(quote, rest.indexOf(quote) + 1) : 0;
            int end = rest.indexOf(delimiter, closing);
            String cell = (end < 0 ? rest : rest.substring(0, end)).trim();
            if (isQuoted && (closing < 0 || cell.indexOf(quote, 1) != cell.length() - 1) || line.contains("\n")) {
                throw unsupported(source);
            }
            cell = isQuoted ? cell.substring(1, cell.length() - 1) : cell;
            boolean isNull = !isQuoted && cell.isEmpty() || List.of((String[]) call(source, "nullValues")).contains(cell);
            cells.add(isNull ? null : cell.isEmpty() ? (String) call(source, "emptyValue") : cell);
            rest = end < 0 ? null : rest.substring(end + delimiter.length());
        }
        return cells;
    }

    private void addProvided(String name, Annotation source) throws Throwable {
        int split = name.indexOf('#');
        Class<?> owner = split < 0 ? type : type.getClassLoader().loadClass(name.substring(0, split));
        String simple = name.substring(split + 1).replace("()", "");
        Method factory = null;
        for (Class<?> above : Tests.hierarchy(owner)) {
            for (Method method : above.getDeclaredMethods()) {
                factory = method.getName().equals(simple) && method.getParameterCount() == 0 ? method : factory;
            }
        }
        if (factory == null) {
            throw unsupported(source);
        }
        for (Iterator<?> provided = elements(Annotated.invoke(factory, instance)); provided.hasNext(); ) {
            Object row = provided.next();
            Class<?> arguments = type.getClassLoader().loadClass(PROVIDERS + "Arguments");
            if (arguments.isInstance(row)) {
                row = Annotated.invoke(arguments.getMethod("get"), row);
            } else if (row instanceof Object[][]) {
                row = new Object[] {row};
            }
            add(row instanceof Object[] several ? several : new Object[] {row});
        }
    }

    private static Iterator<?> elements(Object source) {
        if (source instanceof BaseStream<?, ?> stream) {
            return stream.iterator();
        }
        if (source instanceof Iterable<?> iterable) {
            return iterable.iterator();
        }
        if (source instanceof Iterator<?> iterator) {
            return iterator;
        }
        Object[] boxes = new Object[Array.getLength(source)];
        Arrays.setAll(boxes, i -> Array.get(source, i));
        return Arrays.asList(boxes).iterator();
    }

    private void add(Object[] given) throws Throwable {
        Class<?>[] types = test.getParameterTypes();
        Object[] row = Arrays.copyOf(given, Math.min(given.length, types.length), Object[].class);
        for (int i = 0; i < row.length; i++) {
            Class<?> named = row[i] == null ? null : namedType(row[i].getClass());
            row[i] = named == null ? row[i] : Annotated.invoke(named.getMethod("getPayload"), row[i]);
            row[i] = row[i] instanceof String text && !types[i].isInstance(text) ? parse(text, types[i]) : row[i];
        }
        rows.add(row);
    }

    private static Class<?> namedType(Class<?> type) {
        for (Class<?> implemented : type.getInterfaces()) {
            if (implemented.getName().equals("org.junit.jupiter.api.Named")) {
                return implemented;
            }
        }
        return null;
    }

    private static Object parse(String text, Class<?> type) {
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equals(text)) {
                return constant;
            }
        }
        Object value = switch (type.getName()) {
            case "boolean", "java.lang.Boolean" -> text.equalsIgnoreCase("true") ? true : text.equalsIgnoreCase("false") ? false : null;
            case "char", "java.lang.Character" -> text.length() == 1 ? text.charAt(0) : null;
            case "byte", "java.lang.Byte" -> Byte.decode(text.replace("_", ""));
            case "short", "java.lang.Short" -> Short.decode(text.replace("_", ""));
            case "int", "java.lang.Integer" -> Integer.decode(text.replace("_", ""));
            case "long", "java.lang.Long" -> Long.decode(text.replace("_", ""));
            case "float", "java.lang.Float" -> Float.valueOf(text.replace("_", ""));
            case "double", "java.lang.Double" -> Double.valueOf(text.replace("_", ""));
            case "java.math.BigDecimal" -> new BigDecimal(text);
            case "java.math.BigInteger" -> new BigInteger(text);
            case "java.time.Duration" -> Duration.parse(text);
            case "java.time.Instant" -> Instant.parse(text);
            case "java.time.LocalDate" -> LocalDate.parse(text);
            case "java.time.LocalDateTime" -> LocalDateTime.parse(text);
            case "java.time.LocalTime" -> LocalTime.parse(text);
            default -> null;
        };
        if (value == null) {
            throw Arbitrary.unsupported("converting a row's text to ".concat(type.getName()));
        }
        return value;
    }
}
