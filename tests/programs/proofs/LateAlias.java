// valid-assert: unknown unsupported exploration is disabled
// disable: exploration,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** The two arrays become one only after many rounds. */
class LateAlias {
    public static void main(String[] args) {
        int[] kept = new int[1];
        int[] written = new int[1];
        int n = Verifier.nondetInt();
        for (int i = 0; i < n; i++) {
            written[0] = 7;
            if (i == 54321) {
                written = kept;
            }
        }
        assert kept[0] == 0;
    }
}
