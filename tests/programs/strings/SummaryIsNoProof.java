// valid-assert: unknown
// timeout: 1
import org.sosy_lab.sv_benchmarks.Verifier;

public class SummaryIsNoProof {
    public static void main(String[] args) throws Exception {
        // True, but not of every result that the summary allows, and there is no end to the exact paths.
        String s = Verifier.nondetString();
        assert new StringBuilder(s).reverse().indexOf("a") < 0 || s.contains("a");
    }
}
