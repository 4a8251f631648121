package cupper;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Reflection on test libraries, which are known only by the names of their classes. */
final class Annotated {
    private Annotated() {}

    /** Those on the element, those that a repeatable one's container holds, and those on each of them. */
    static List<Annotation> all(AnnotatedElement element) throws Throwable {
        List<Annotation> found = new ArrayList<>();
        add(element.getAnnotations(), found);
        return found;
    }

    private static void add(Annotation[] annotations, List<Annotation> found) throws Throwable {
        for (Annotation annotation : annotations) {
            String name = name(annotation);
            if (name.startsWith("java.") || name.startsWith("org.apiguardian.") || name.startsWith("kotlin.")) {
                continue;
            }
            boolean isNew = !has(found, name);
            found.add(annotation);
            if (name.startsWith("org.junit.") && name.endsWith("Sources") || name.startsWith("net.jqwik.") && name.endsWith("List")) {
                add((Annotation[]) call(annotation, "value"), found);
            } else if (isNew && !isOfLibrary(name)) {
                add(annotation.annotationType().getAnnotations(), found);
            }
        }
    }

    static boolean isOfLibrary(String name) {
        return name.startsWith("org.junit.") || name.startsWith("net.jqwik.") || name.startsWith("com.code_intelligence.");
    }

    static String name(Annotation annotation) {
        return annotation.annotationType().getName();
    }

    static String simpleName(Annotation annotation) {
        return name(annotation).substring(name(annotation).lastIndexOf('.') + 1);
    }

    static boolean has(List<Annotation> annotations, String name) {
        return find(annotations, name) != null;
    }

    static Annotation find(List<Annotation> annotations, String name) {
        for (Annotation annotation : annotations) {
            if (name(annotation).equals(name)) {
                return annotation;
            }
        }
        return null;
    }

    /** An element of an annotation, or what a public method without parameters gives. */
    static Object call(Object receiver, String name) throws Throwable {
        Class<?> type = receiver instanceof Annotation annotation ? annotation.annotationType() : receiver.getClass();
        return invoke(type.getMethod(name), receiver);
    }

    /** An element that only some versions of the library have. */
    static Object callOr(Annotation annotation, String name, Object otherwise) throws Throwable {
        for (Method element : annotation.annotationType().getDeclaredMethods()) {
            if (element.getName().equals(name)) {
                return invoke(element, annotation);
            }
        }
        return otherwise;
    }

    static Object invoke(Method method, Object receiver, Object... arguments) throws Throwable {
        try {
            method.trySetAccessible();
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    static boolean isA(Class<?> type, String name) {
        return type != null && (type.getName().equals(name) || isA(type.getSuperclass(), name));
    }
}
