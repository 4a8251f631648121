package cupper.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test that must pass for all values of its parameters.
 *
 * <p>It passes if Cupper proves that, and is aborted with the reason if Cupper cannot tell. Otherwise the method is run
 * on the counterexample, in this JVM, and fails.
 *
 * <p>The binary is the one that JUnit's configuration parameter {@code cupper.path} names, or else {@code cupper} on
 * the {@code PATH}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Test
@ExtendWith(VerifyExtension.class)
public @interface Verify {
    /** The work that Cupper may do, where 1 is about a second. The same effort gives the same answer on any machine. */
    double effort() default 10;

    /** Whether the parameters that are objects may be null. */
    boolean nullable() default false;
}
