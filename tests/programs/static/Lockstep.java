// valid-assert: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** Two counters that move in proportion. */
public class Lockstep {
    public static void main(String[] args) {
        int crates = Verifier.nondetInt();
        Verifier.assume(crates >= 0 && crates < 1000000);
        int bottles = 0;
        for (int i = 0; i != crates; i++) {
            bottles += 12;
        }
        assert bottles == 12 * crates;
    }
}
