// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class TrimmedToTheLiteral {
    public static void main(String[] args) throws Exception {
        assert " ".trim() != "";
    }
}
