package cupper;

import static cupper.Annotated.call;
import static cupper.Annotated.invoke;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The life cycle of a test of JUnit 5, jqwik or Jazzer. */
final class Jupiter {
    private static final String API = "org.junit.jupiter.api.";
    private static final String JQWIK = "net.jqwik.api.lifecycle.";
    private static final String[] BEFORE_ALL = {API + "BeforeAll", JQWIK + "BeforeContainer"};
    private static final String[] AFTER_ALL = {API + "AfterAll", JQWIK + "AfterContainer"};
    private static final String[] BEFORE_EACH = {API + "BeforeEach", JQWIK + "BeforeProperty", JQWIK + "BeforeTry"};
    private static final String[] AFTER_EACH = {API + "AfterEach", JQWIK + "AfterProperty", JQWIK + "AfterTry"};
    private static final String TEMP_DIR = API + "io.TempDir";
    /** What changes whether or how a test runs, by the beginnings of the names. */
    private static final String[] UNSUPPORTED = {
        API + "extension.", API + "condition.", API + "TestFactory", API + "TestTemplate", "org.junitpioneer.",
        "org.junit.jupiter.params.ParameterizedClass", JQWIK + "AddLifecycleHook", "net.jqwik.api.FromData",
    };

    private final Method test;
    private final List<Annotation> annotations;
    /** The test's class, after those that it is nested in. */
    private final List<Class<?>> classes = new ArrayList<>();
    /** For each of them, the instance that all its tests share, or null. */
    private final Object[] shared;

    private Throwable failure;

    Jupiter(Class<?> type, Method test, List<Annotation> annotations) throws Throwable {
        this.test = test;
        this.annotations = annotations;
        checkSupported(annotations);
        for (Class<?> outer = type; outer != null; outer = isInner(outer) ? outer.getEnclosingClass() : null) {
            classes.add(0, outer);
        }
        shared = new Object[classes.size()];
    }

    private static boolean isInner(Class<?> type) {
        return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    private static void checkSupported(List<Annotation> annotations) {
        for (Annotation annotation : annotations) {
            for (String start : UNSUPPORTED) {
                if (Annotated.name(annotation).startsWith(start)) {
                    throw Arbitrary.unsupported("a test with @".concat(Annotated.simpleName(annotation)));
                }
            }
        }
    }

    void run(boolean beyondRows) throws Throwable {
        int begun = 0;
        try {
            while (begun < classes.size()) {
                beginClass(begun++);
            }
            invokeAll(beyondRows);
        } catch (Throwable thrown) {
            note(thrown);
        }
        while (begun-- > 0) {
            tearDown(classes.get(begun), shared[begun], AFTER_ALL);
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** A failed assumption ends a test and does not fail it. */
    private void note(Throwable thrown) {
        boolean isAborted = Annotated.isA(thrown.getClass(), "org.opentest4j.TestAbortedException")
                || Annotated.isA(thrown.getClass(), "org.junit.internal.AssumptionViolatedException");
        failure = failure != null || isAborted ? failure : thrown;
    }

    private void beginClass(int depth) throws Throwable {
        List<Annotation> own = new ArrayList<>();
        for (Class<?> owner : Tests.hierarchy(classes.get(depth))) {
            own.addAll(0, Annotated.all(owner));
        }
        checkSupported(own);
        Annotation instances = Annotated.find(own, API + "TestInstance");
        if (instances != null && call(instances, "value").toString().equals("PER_CLASS")) {
            shared[depth] = instances(depth + 1).get(depth);
        }
        fill(classes.get(depth), null);
        setUp(classes.get(depth), shared[depth], BEFORE_ALL);
    }

    private void invokeAll(boolean beyondRows) throws Throwable {
        Class<?> type = classes.get(classes.size() - 1);
        List<Object[]> rows = Rows.of(type, shared[classes.size() - 1], test, annotations);
        boolean isProperty = rows == null && Parameters.areFree(test, annotations);
        if (rows == null && !isProperty) {
            Annotation repeated = Annotated.find(annotations, API + "RepeatedTest");
            for (int left = repeated == null ? 1 : (Integer) call(repeated, "value"); left > 0 && failure == null; left--) {
                invokeOnce(new Object[0]);
            }
            return;
        }
        int count = rows == null ? 0 : rows.size();
        if (!isProperty) {
            runRows(rows);
            if (failure != null || !beyondRows || !Parameters.canMake(test, rows.get(0).length)) {
                return;
            }
        }
        Arbitrary.note(Parameters.ARGUMENTS);
        Arbitrary.note(count);
        invokeOnce(Parameters.make(test, annotations, isProperty ? test.getParameterCount() : rows.get(0).length));
    }

    private void runRows(List<Object[]> rows) throws Throwable {
        for (int row = 0; row < rows.size(); row++) {
            invokeOnce(rows.get(row));
            if (failure != null) {
                Arbitrary.note(Parameters.ROW);
                Arbitrary.note(row);
                return;
            }
        }
    }

    private void invokeOnce(Object[] given) throws Throwable {
        List<Object> instances = instances(classes.size());
        try {
            for (int depth = 0; depth < classes.size(); depth++) {
                fill(classes.get(depth), instances.get(depth));
                setUp(classes.get(depth), instances.get(depth), BEFORE_EACH);
            }
            Object result = invoke(test, instances.get(classes.size() - 1), arguments(test.getParameters(), given));
            if (Boolean.FALSE.equals(result)) {
                throw new AssertionError("the property returned false");
            }
        } catch (Throwable thrown) {
            note(thrown);
        }
        for (int depth = classes.size() - 1; depth >= 0; depth--) {
            tearDown(classes.get(depth), instances.get(depth), AFTER_EACH);
        }
    }

    private List<Object> instances(int count) throws Throwable {
        List<Object> instances = new ArrayList<>();
        for (int depth = 0; depth < count; depth++) {
            Object[] outer = depth == 0 ? new Object[0] : new Object[] {instances.get(depth - 1)};
            instances.add(shared[depth] != null ? shared[depth] : construct(classes.get(depth), outer));
        }
        return instances;
    }

    private static Object construct(Class<?> type, Object[] outer) throws Throwable {
        Constructor<?>[] constructors = type.getDeclaredConstructors();
        if (constructors.length != 1) {
            throw Arbitrary.unsupported("a test class with several constructors");
        }
        try {
            constructors[0].setAccessible(true);
            return constructors[0].newInstance(arguments(constructors[0].getParameters(), outer));
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** The given ones come first, and JUnit supplies the others. */
    private static Object[] arguments(Parameter[] parameters, Object[] given) throws Throwable {
        Object[] arguments = new Object[parameters.length];
        for (int i = 0; i < parameters.length; i++) {
            if (i < given.length) {
                arguments[i] = given[i];
            } else if (Annotated.has(Annotated.all(parameters[i]), TEMP_DIR)) {
                arguments[i] = temporaryFolder(parameters[i].getType());
            } else {
                throw Arbitrary.unsupported("a test that is given a ".concat(parameters[i].getType().getName()));
            }
        }
        return arguments;
    }

    private static Object temporaryFolder(Class<?> type) throws Throwable {
        Path folder = Files.createTempDirectory("junit");
        return type == Path.class ? folder : folder.toFile();
    }

    /** The static fields if there is no instance. */
    private static void fill(Class<?> type, Object instance) throws Throwable {
        for (Class<?> owner : Tests.hierarchy(type)) {
            for (Field field : owner.getDeclaredFields()) {
                List<Annotation> own = Annotated.all(field);
                checkSupported(own);
                if (Annotated.has(own, TEMP_DIR) && Modifier.isStatic(field.getModifiers()) == (instance == null)) {
                    field.setAccessible(true);
                    field.set(instance, temporaryFolder(field.getType()));
                }
            }
        }
    }

    private static void setUp(Class<?> type, Object instance, String[] markers) throws Throwable {
        for (Method method : marked(type, markers, false)) {
            invoke(method, instance, arguments(method.getParameters(), new Object[0]));
        }
    }

    private void tearDown(Class<?> type, Object instance, String[] markers) throws Throwable {
        for (Method method : marked(type, markers, true)) {
            try {
                invoke(method, instance, arguments(method.getParameters(), new Object[0]));
            } catch (Throwable thrown) {
                note(thrown);
            }
        }
    }

    /** Those of a superclass come first unless {@code isUpwards}. Within a class, JUnit orders by the names' hashes. */
    private static List<Method> marked(Class<?> type, String[] markers, boolean isUpwards) throws Throwable {
        List<Class<?>> owners = Tests.hierarchy(type);
        List<Method> found = new ArrayList<>();
        for (int level = 0; level < owners.size(); level++) {
            List<Method> own = new ArrayList<>();
            for (Method method : owners.get(level).getDeclaredMethods()) {
                if (hasOneOf(method, markers) && !isOverridden(method, owners.subList(level + 1, owners.size()))) {
                    own.add(method);
                }
            }
            own.sort(Comparator.comparingInt(method -> method.getName().hashCode()));
            found.addAll(isUpwards ? 0 : found.size(), own);
        }
        return found;
    }

    private static boolean hasOneOf(Method method, String[] markers) throws Throwable {
        List<Annotation> own = Annotated.all(method);
        for (String marker : markers) {
            if (Annotated.has(own, marker)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOverridden(Method method, List<Class<?>> below) {
        for (Class<?> owner : below) {
            for (Method other : owner.getDeclaredMethods()) {
                if (other.getName().equals(method.getName()) && Tests.signature(other).equals(Tests.signature(method))) {
                    return true;
                }
            }
        }
        return false;
    }
}
