package cupper;

import static org.sosy_lab.sv_benchmarks.Verifier.assume;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.sosy_lab.sv_benchmarks.Verifier;

/** Any values for a test's parameters. Notes among the inputs let {@code entry/tests/arguments.rs} show them. */
final class Parameters {
    static final int ROW = 0;
    static final int NULL = 1;
    static final int PLAIN = 2;
    static final int CONSTANT = 3;
    static final int ELEMENTS = 4;
    static final int ARGUMENTS = 5;

    private static final String PROPERTY = "net.jqwik.api.Property";
    private static final String FUZZ_TEST = "com.code_intelligence.jazzer.junit.FuzzTest";
    private static final Set<String> PLAIN_TYPES = Set.of(
            "boolean", "byte", "char", "short", "int", "long", "float", "double", "java.lang.Boolean", "java.lang.Byte",
            "java.lang.Character", "java.lang.Short", "java.lang.Integer", "java.lang.Long", "java.lang.Float",
            "java.lang.Double", "java.lang.String");

    private final boolean isJqwik;
    private final boolean isJazzer;

    private Parameters(List<Annotation> annotations) {
        isJqwik = Annotated.has(annotations, PROPERTY);
        isJazzer = Annotated.has(annotations, FUZZ_TEST);
    }

    /** Whether the test leaves it to its tool to choose them. */
    static boolean areFree(Method test, List<Annotation> annotations) {
        Parameters parameters = new Parameters(annotations);
        return test.getParameterCount() > 0 && (parameters.isJqwik || parameters.isJazzer);
    }

    /** Whether other values than a test's rows are tried, for its first {@code count} parameters. */
    static boolean canMake(Method test, int count) {
        for (Class<?> type : List.of(test.getParameterTypes()).subList(0, count)) {
            Class<?> element = type.isArray() ? type.getComponentType() : type;
            if (!PLAIN_TYPES.contains(element.getName()) && !element.isEnum()) {
                return false;
            }
        }
        return count > 0;
    }

    static Object[] make(Method test, List<Annotation> annotations, int count) throws Throwable {
        Parameters maker = new Parameters(annotations);
        Object[] arguments = new Object[count];
        for (int i = 0; i < count; i++) {
            Parameter parameter = test.getParameters()[i];
            arguments[i] = maker.value(parameter.getAnnotatedType(), Annotated.all(parameter));
        }
        return arguments;
    }

    private Object value(AnnotatedType declared, List<Annotation> ofDeclaration) throws Throwable {
        List<Annotation> annotations = Annotated.all(declared);
        annotations.addAll(ofDeclaration);
        Constraints constraints = new Constraints(annotations, isJqwik);
        Class<?> type = erased(declared.getType());
        if (type.getName().endsWith(".FuzzedDataProvider")) {
            return FuzzedData.provider(type);
        }
        if (!type.isPrimitive() && constraints.allowsNull(isJazzer) && Verifier.nondetBoolean()) {
            Arbitrary.note(NULL);
            return null;
        }
        if (PLAIN_TYPES.contains(type.getName())) {
            Arbitrary.note(PLAIN);
            return constraints.checked(plain(type));
        }
        if (type.isEnum()) {
            Arbitrary.note(CONSTANT);
            return type.getEnumConstants()[Arbitrary.choose(type.getEnumConstants().length)];
        }
        return elements(declared, type, constraints);
    }

    private Object elements(AnnotatedType declared, Class<?> type, Constraints constraints) throws Throwable {
        boolean isCollection = type == List.class || type == Set.class || type == Collection.class;
        AnnotatedType element = declared instanceof AnnotatedArrayType array ? array.getAnnotatedGenericComponentType()
                : isCollection && declared instanceof AnnotatedParameterizedType generic ? generic.getAnnotatedActualTypeArguments()[0]
                : null;
        if (element == null) {
            throw Arbitrary.unsupported("a test's parameter of type ".concat(type.getName()));
        }
        Arbitrary.note(ELEMENTS);
        int size = Verifier.nondetInt();
        constraints.checkSize(size);
        List<Object> values = new ArrayList<>();
        while (values.size() < size) {
            Object value = value(element, List.of());
            assume(type != Set.class && !constraints.has("UniqueElements") || !values.contains(value));
            values.add(value);
        }
        if (!type.isArray()) {
            return type == Set.class ? new LinkedHashSet<>(values) : values;
        }
        Object array = Array.newInstance(type.getComponentType(), values.size());
        for (int i = 0; i < values.size(); i++) {
            Array.set(array, i, values.get(i));
        }
        return array;
    }

    private static Class<?> erased(Type type) {
        if ((type instanceof ParameterizedType generic ? generic.getRawType() : type) instanceof Class<?> plain) {
            return plain;
        }
        throw Arbitrary.unsupported("a test's parameter of type ".concat(type.getTypeName()));
    }

    static Object plain(Class<?> type) {
        return switch (type.getName()) {
            case "boolean", "java.lang.Boolean" -> (Object) Verifier.nondetBoolean();
            case "byte", "java.lang.Byte" -> (Object) Verifier.nondetByte();
            case "char", "java.lang.Character" -> (Object) Verifier.nondetChar();
            case "short", "java.lang.Short" -> (Object) Verifier.nondetShort();
            case "int", "java.lang.Integer" -> (Object) Verifier.nondetInt();
            case "long", "java.lang.Long" -> (Object) Verifier.nondetLong();
            case "float", "java.lang.Float" -> (Object) Verifier.nondetFloat();
            case "double", "java.lang.Double" -> (Object) Verifier.nondetDouble();
            default -> (Object) Verifier.nondetString();
        };
    }
}
