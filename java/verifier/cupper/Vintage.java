package cupper;

import static cupper.Annotated.call;
import static cupper.Annotated.invoke;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** A test of JUnit 3 or 4, which JUnit's own runner runs, with its rules. */
final class Vintage {
    private Vintage() {}

    static void run(Class<?> type, Method method) throws Throwable {
        ClassLoader loader = type.getClassLoader();
        if (Annotated.isA(type, "junit.framework.TestCase") && type.getAnnotations().length == 0) {
            Method create = loader.loadClass("junit.framework.TestSuite").getMethod("createTest", Class.class, String.class);
            run(loader, create.getReturnType(), invoke(create, null, type, method.getName()));
            return;
        }
        Class<?> requests = loader.loadClass("org.junit.runner.Request");
        Method ofClass = requests.getMethod("aClass", Class.class);
        Method filter = requests.getMethod("filterWith", loader.loadClass("org.junit.runner.Description"));
        Object whole = invoke(ofClass, null, type);
        List<Object> cases = new ArrayList<>();
        collect(call(call(whole, "getRunner"), "getDescription"), method.getName(), cases);
        if (cases.isEmpty()) {
            throw unlisted();
        }
        for (Object description : cases) {
            run(loader, requests, invoke(filter, whole, description));
            // A filter changes the runner that it is applied to.
            whole = invoke(ofClass, null, type);
        }
    }

    private static void run(ClassLoader loader, Class<?> kind, Object tests) throws Throwable {
        Class<?> core = loader.loadClass("org.junit.runner.JUnitCore");
        Object result = invoke(core.getMethod("run", kind), core.getConstructor().newInstance(), tests);
        for (Object failure : (List<?>) call(result, "getFailures")) {
            if (call(call(failure, "getDescription"), "getClassName").equals("org.junit.runner.manipulation.Filter")) {
                throw unlisted();
            }
            throw (Throwable) call(failure, "getException");
        }
    }

    private static Error unlisted() {
        return Arbitrary.unsupported("a test that its class's runner cannot run alone");
    }

    /** A parameterised class has a case for each row, and one that JUnit refuses has only its errors. */
    private static void collect(Object description, String name, List<Object> cases) throws Throwable {
        String own = (String) call(description, "getMethodName");
        if (own != null && (own.equals(name) || own.startsWith(name.concat("[")) || own.equals("initializationError"))) {
            cases.add(description);
        }
        for (Object child : (List<?>) call(description, "getChildren")) {
            collect(child, name, cases);
        }
    }
}
