// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class ParsedDouble {
    public static void main(String[] args) throws Exception {
        assert Double.parseDouble(Verifier.nondetString()) != 33.25;
    }
}
