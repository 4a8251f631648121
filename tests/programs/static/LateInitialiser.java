// no-runtime-exception: violation
import org.sosy_lab.sv_benchmarks.Verifier;

/** An initialiser runs at the first use of its class, and changes what was known. */
public class LateInitialiser {
    static int divisor = 1;

    static final class Late {
        static {
            divisor = 0;
        }

        static void touch() {}
    }

    public static void main(String[] args) {
        if (Verifier.nondetBoolean()) {
            Late.touch();
        }
        System.out.println(1 / divisor);
    }
}
