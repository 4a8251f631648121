// valid-assert: violation
// disable: fuzzing,merging,subsumption,steering
import org.sosy_lab.sv_benchmarks.Verifier;

public class BugBesideEndlessLoop {
    public static void main(String[] args) {
        long turns = 0;
        if (Verifier.nondetInt() != 731_942) {
            while (true) {
                turns += Verifier.nondetBoolean() ? 1 : 2;
            }
        }
        assert turns > 0;
    }
}
