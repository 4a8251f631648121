// valid-assert: violation
// disable: fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class InputsOnOneSide {
    public static void main(String[] args) {
        int matches = 0;
        for (int i = 0; i < 30; i++) {
            if (Verifier.nondetBoolean()) {
                matches += Verifier.nondetInt() == 1000 + i ? i % 2 : 0;
            } else {
                matches += Verifier.nondetLong() == -i ? 1 - i % 2 : 0;
            }
        }
        assert matches < 30;
    }
}
