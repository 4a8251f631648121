// valid-assert: violation
// disable: fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class MergedAliases {
    public static void main(String[] args) {
        int[] first = {0};
        int[] second = {0};
        for (int i = 0; i < 24; i++) {
            int[] chosen = Verifier.nondetBoolean() ? first : second;
            if (chosen == first) {
                first[0] += 1 << i;
            } else {
                second[0]++;
            }
        }
        assert first[0] != 0xA5C317;
    }
}
