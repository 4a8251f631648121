// valid-assert: safe exploration
import org.sosy_lab.sv_benchmarks.Verifier;

public class SummaryIsNoFinding {
    public static void main(String[] args) throws Exception {
        // True, but not of every result that the summary allows, so only the exact paths settle it.
        String s = Verifier.nondetString();
        Verifier.assume(s.length() <= 4);
        assert new StringBuilder(s).reverse().indexOf("a") < 0 || s.contains("a");
    }
}
