// valid-assert: safe exploration
// disable: static-analysis,induction,summaries
import org.sosy_lab.sv_benchmarks.Verifier;

public class IndependentBranches {
    public static void main(String[] args) {
        int count = 0;
        for (int i = 0; i < 200; i++) {
            if (Verifier.nondetInt() > i) {
                count++;
            }
        }
        assert count <= 200;
    }
}
