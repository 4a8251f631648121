// valid-assert: violation AssertionError
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class CaughtAssertion {
    public static void main(String[] args) {
        try {
            assert Verifier.nondetInt() != 1234;
        } catch (AssertionError swallowed) {
            return;
        }
    }
}
