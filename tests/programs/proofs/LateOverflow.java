// valid-assert: unknown unsupported exploration is disabled
// disable: exploration
import org.sosy_lab.sv_benchmarks.Verifier;

/** Safe over mathematical integers, and in every short run. */
class LateOverflow {
    public static void main(String[] args) {
        int total = 0;
        while (Verifier.nondetBoolean()) {
            total += 3;
        }
        assert total >= 0;
    }
}
