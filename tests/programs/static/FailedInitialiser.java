// valid-assert: violation
// no-runtime-exception: safe static-analysis
import org.sosy_lab.sv_benchmarks.Verifier;

/** A class whose initialiser has failed cannot be used again. */
public class FailedInitialiser {
    static final class Broken {
        static int value = 1 / Verifier.nondetInt();
    }

    public static void main(String[] args) {
        try {
            Broken.value++;
        } catch (ExceptionInInitializerError first) {
            try {
                Broken.value++;
            } catch (NoClassDefFoundError second) {
                assert false;
            }
        }
    }
}
