// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class SplitAtEmptyMatches {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        assert s.split("a*", -1).length - 1 <= s.length();
    }
}
