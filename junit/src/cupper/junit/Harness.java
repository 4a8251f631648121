package cupper.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/**
 * The class that Cupper verifies. Its one method takes the test's parameters, runs the test as JUnit would, and throws
 * a runtime exception exactly if JUnit would fail it.
 */
final class Harness {
    static final String METHOD = "check";

    /** A class for a counterexample joins the test's package, so each needs a new name. */
    private static final AtomicInteger COUNT = new AtomicInteger();

    final Method test;
    final String simpleName = "CupperVerify" + COUNT.incrementAndGet();

    /** The test's class comes last, after those that it is nested in. */
    private final List<Class<?>> classes = new ArrayList<>();

    Harness(List<Object> instances, Method test) {
        this.test = test;
        instances.forEach(instance -> classes.add(instance.getClass()));
        requireNoExtension(test);
        for (Class<?> type : classes) {
            requireNoExtension(type);
            ReflectionSupport.findFields(type, field -> true, HierarchyTraversalMode.TOP_DOWN)
                    .forEach(Harness::requireNoExtension);
        }
    }

    Class<?> testClass() {
        return classes.get(classes.size() - 1);
    }

    String name() {
        return testClass().getPackageName().isEmpty() ? simpleName : testClass().getPackageName() + "." + simpleName;
    }

    String source() {
        StringBuilder before = new StringBuilder();
        StringBuilder after = new StringBuilder();
        for (int i = 0; i < classes.size(); i++) {
            Class<?> type = classes.get(i);
            if (type.getDeclaredConstructors()[0].getParameterCount() > Math.min(i, 1)) {
                throw cannot("the constructor of " + type.getName() + " has parameters");
            }
            String made = i == 0 ? "new " + name(type) : "test" + (i - 1) + ".new " + type.getSimpleName();
            before.append(name(type)).append(" test").append(i).append(" = ").append(made).append("();\n");
            before.append(calls(i, BeforeAll.class, HierarchyTraversalMode.TOP_DOWN));
        }
        for (int i = 0; i < classes.size(); i++) {
            before.append(calls(i, BeforeEach.class, HierarchyTraversalMode.TOP_DOWN));
            after.insert(0, calls(i, AfterEach.class, HierarchyTraversalMode.BOTTOM_UP));
        }
        return inClass("""
                static final class Failure extends RuntimeException {
                    Failure(Throwable cause) { super(null, cause); }
                    @Override public String getMessage() { return getCause().toString(); }
                }
                %s {
                    try {
                        %s
                        try { test%d.%s(%s); } finally { %s }
                    } catch (org.opentest4j.TestAbortedException assumption) {
                        throw new Error("no runtime exception, and no normal return either");
                    } catch (Throwable thrown) {
                        throw new Failure(thrown);
                    }
                }
                """.formatted(head(), before, classes.size() - 1, test.getName(), arguments(), after));
    }

    /** A class of the same name, whose {@code run} makes a call of the method and returns that call's arguments. */
    String sourceOfArguments(String call) {
        return inClass("""
                static Object[] arguments;
                %s { arguments = new Object[] {%s}; }
                public static Object[] run() throws Throwable { %s; return arguments; }
                """.formatted(head(), arguments(), call));
    }

    private String inClass(String members) {
        String packageName = testClass().getPackageName();
        String header = packageName.isEmpty() ? "" : "package " + packageName + ";\n";
        return header + "public final class " + simpleName + " {\n" + members + "}\n";
    }

    private String head() {
        String parameters = each(i -> name(test.getGenericParameterTypes()[i]) + " p" + i);
        return "public static void " + METHOD + "(" + parameters + ")";
    }

    private String arguments() {
        return each(i -> "p" + i);
    }

    private String each(IntFunction<String> parameter) {
        return IntStream.range(0, test.getParameterCount()).mapToObj(parameter).collect(Collectors.joining(", "));
    }

    private String calls(int index, Class<? extends Annotation> annotation, HierarchyTraversalMode order) {
        StringBuilder calls = new StringBuilder();
        for (Method method : AnnotationSupport.findAnnotatedMethods(classes.get(index), annotation, order)) {
            if (method.getParameterCount() > 0) {
                throw cannot(method.getName() + " has parameters");
            }
            calls.append("test").append(index).append('.').append(method.getName()).append("();\n");
        }
        return calls.toString();
    }

    private static String name(Type type) {
        if (type instanceof Class<?> plain) {
            return plain.getCanonicalName();
        } else if (type instanceof GenericArrayType array) {
            return name(array.getGenericComponentType()) + "[]";
        } else if (type instanceof ParameterizedType generic) {
            List<String> arguments = Arrays.stream(generic.getActualTypeArguments()).map(Harness::name).toList();
            return name(generic.getRawType()) + "<" + String.join(", ", arguments) + ">";
        } else if (type instanceof WildcardType wildcard) {
            Type[] lower = wildcard.getLowerBounds();
            return lower.length > 0 ? "? super " + name(lower[0]) : "? extends " + name(wildcard.getUpperBounds()[0]);
        }
        throw cannot("a parameter's type has the variable " + type.getTypeName());
    }

    /** Cupper would run the test without what the extension sets up, and so prove another test. */
    private static void requireNoExtension(AnnotatedElement element) {
        boolean isExtended = AnnotationSupport.findRepeatableAnnotations(element, ExtendWith.class).stream()
                .flatMap(annotation -> Arrays.stream(annotation.value()))
                .anyMatch(extension -> extension != VerifyExtension.class);
        boolean isFilled = element instanceof Field
                && (AnnotationSupport.isAnnotated(element, RegisterExtension.class)
                        || AnnotationSupport.isAnnotated(element, TempDir.class));
        if (isExtended || isFilled) {
            throw cannot(element + " uses another extension of JUnit");
        }
    }

    private static TestAbortedException cannot(String why) {
        return new TestAbortedException("Cupper cannot run this test: " + why);
    }
}
