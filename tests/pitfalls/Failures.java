import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Properties;

/** Calls each marked method of the given classes on the real JVM, and prints the property that it breaks. */
public final class Failures {
    public static void main(String[] classes) throws Exception {
        Properties properties = (Properties) System.getProperties().clone();
        StringBuilder lines = new StringBuilder();
        for (String name : classes) {
            for (Method method : Class.forName(name).getDeclaredMethods()) {
                Fails fails = method.getAnnotation(Fails.class);
                if (fails != null && Runtime.version().feature() <= fails.upTo()) {
                    lines.append("\npitfall %s.%s %s".formatted(name, method.getName(), broken(method, fails.value())));
                    System.setProperties((Properties) properties.clone());
                    Thread.interrupted();
                }
            }
        }
        System.out.println(lines);
    }

    private static String broken(Method method, String[] words) throws IllegalAccessException {
        Object[] arguments = new Object[words.length];
        for (int i = 0; i < words.length; i++) {
            arguments[i] = switch (method.getParameterTypes()[i].getSimpleName()) {
                case "boolean" -> (Object) Boolean.valueOf(words[i]);
                case "char" -> (Object) words[i].charAt(0);
                case "int" -> (Object) Integer.valueOf(words[i]);
                case "long" -> (Object) Long.valueOf(words[i]);
                case "float" -> (Object) Float.valueOf(words[i]);
                case "double" -> (Object) Double.valueOf(words[i]);
                default -> words[i].intern();
            };
        }
        try {
            method.invoke(null, arguments);
            return "nothing";
        } catch (InvocationTargetException wrapper) {
            Throwable thrown = wrapper.getCause();
            return thrown instanceof AssertionError
                    ? "valid-assert"
                    : thrown instanceof RuntimeException ? "no-runtime-exception" : thrown.getClass().getName();
        }
    }
}
