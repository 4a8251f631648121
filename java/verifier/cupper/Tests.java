package cupper;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs one test, in the interpreter and in a replay alike. It throws what makes the test fail.
 *
 * <p>A test is named by its method's name and descriptor.
 */
public final class Tests {
    private Tests() {}

    /** A test with parameters runs on its own rows, and on all other values. */
    public static void run(Class<?> type, String test) throws Throwable {
        run(type, find(type, test), true);
    }

    public static void runRows(Class<?> type, String test) throws Throwable {
        run(type, find(type, test), false);
    }

    private static void run(Class<?> type, Method method, boolean beyondRows) throws Throwable {
        List<Annotation> annotations = Annotated.all(method);
        if (Annotated.has(annotations, "org.junit.Test") || Annotated.isA(type, "junit.framework.TestCase")) {
            Vintage.run(type, method);
        } else {
            new Jupiter(type, method, annotations).run(beyondRows);
        }
    }

    private static Method find(Class<?> type, String test) throws NoSuchMethodException {
        String name = test.substring(0, test.indexOf('('));
        List<Class<?>> owners = hierarchy(type);
        for (int i = owners.size() - 1; i >= 0; i--) {
            for (Method method : owners.get(i).getDeclaredMethods()) {
                if (method.getName().equals(name) && signature(method).equals(test)) {
                    return method;
                }
            }
        }
        throw new NoSuchMethodException(test);
    }

    static String signature(Method method) {
        StringBuilder text = new StringBuilder(method.getName()).append('(');
        for (Class<?> parameter : method.getParameterTypes()) {
            text.append(parameter.descriptorString());
        }
        return text.append(')').append(method.getReturnType().descriptorString()).toString();
    }

    /** A class and what it inherits from outside the JDK, each after what is above it. */
    static List<Class<?>> hierarchy(Class<?> type) {
        List<Class<?>> owners = new ArrayList<>();
        if (type != null && !type.getName().startsWith("java.")) {
            owners.addAll(hierarchy(type.getSuperclass()));
            for (Class<?> implemented : type.getInterfaces()) {
                List<Class<?>> above = hierarchy(implemented);
                above.removeAll(owners);
                owners.addAll(above);
            }
            owners.add(type);
        }
        return owners;
    }
}
