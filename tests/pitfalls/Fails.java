import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a method that fails on a real JVM when it is given these arguments. */
@Retention(RetentionPolicy.RUNTIME)
@interface Fails {
    String[] value() default {};

    /** The newest JDK on which it does. */
    int upTo() default Integer.MAX_VALUE;
}
