// valid-assert: safe exploration
// disable: static-analysis,induction,summaries
import org.sosy_lab.sv_benchmarks.Verifier;

public class EndlessFiniteMachine {
    public static void main(String[] args) {
        int light = 0;
        while (true) {
            if (Verifier.nondetBoolean()) {
                light = (light * 5 + 2) % 12;
            }
            assert light != 7;
        }
    }
}
