// valid-assert: safe static-analysis
// disable: exploration,induction,summaries
import java.math.BigDecimal;
import org.sosy_lab.sv_benchmarks.Verifier;

class NoAssertion {
    static void unused() {
        assert false;
    }

    public static void main(String[] args) {
        if (new BigDecimal(Verifier.nondetString()).signum() < 0) {
            throw new IllegalStateException();
        }
    }
}
