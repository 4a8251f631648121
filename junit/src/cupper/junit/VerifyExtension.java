package cupper.junit;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** Makes Cupper's verdict on a {@link Verify} method the result of its test. */
final class VerifyExtension implements ParameterResolver, InvocationInterceptor {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getDeclaringExecutable().equals(context.getTestMethod().orElse(null));
    }

    /** JUnit wants a value, though its own call of the method is skipped. */
    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return Array.get(Array.newInstance(parameter.getParameter().getType(), 1), 0);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        invocation.skip();
        Method method = call.getExecutable();
        Verify settings = AnnotationSupport.findAnnotation(method, Verify.class).orElseThrow();
        Harness harness = new Harness(context.getRequiredTestInstances().getAllInstances(), method);
        Cupper cupper = new Cupper(context.getConfigurationParameter("cupper.path").orElse("cupper"));
        Json job = cupper.verify(harness, settings);
        switch (job.get("verdict").text()) {
            case "safe" -> publishTerms(job, context);
            case "violation" -> fail(new Counterexample(harness, job.get("findings").items().get(0)), context);
            case "unknown" -> throw new TestAbortedException(unknown(job));
            default -> throw new IllegalStateException("Cupper cannot check this test: " + job.get("detail").text());
        }
    }

    private static void publishTerms(Json job, ExtensionContext context) {
        for (Json warning : job.get("warnings").items()) {
            context.publishReportEntry("cupper.warning", warning.text());
        }
        for (Json assumption : job.get("assumptions").items()) {
            context.publishReportEntry("cupper.assumed", assumption.text());
        }
    }

    private static String unknown(Json job) {
        String step = job.get("next_step").isNull() ? "" : "; " + job.get("next_step").text();
        return "Cupper cannot tell (" + job.get("reason").text() + "): " + job.get("detail").text() + step;
    }

    private static void fail(Counterexample counterexample, ExtensionContext context) throws Exception {
        String description = counterexample.describe();
        if (counterexample.usesFiles()) {
            throw new AssertionFailedError(description + "\nIt is not run again here, since it uses files.");
        }
        if (counterexample.needsMoreThanArguments()) {
            throw new AssertionFailedError(description + "\nIt is not run again here, since a test cannot set those.");
        }
        Object[] arguments = counterexample.arguments();
        Method method = context.getRequiredTestMethod();
        try {
            ReflectionSupport.invokeMethod(method, context.getRequiredTestInstance(), arguments);
        } catch (TestAbortedException assumption) {
            throw new AssertionFailedError(description + "\nIn this JVM it broke an assumption.", assumption);
        } catch (Throwable thrown) {
            throw new AssertionFailedError(description, thrown);
        }
        throw new AssertionFailedError(description + "\nIt passed in this JVM, so more than its arguments matter.");
    }
}
