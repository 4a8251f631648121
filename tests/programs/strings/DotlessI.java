// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class DotlessI {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        assert !s.equalsIgnoreCase("Quit") || s.matches("[Qq][Uu][Ii][Tt]");
    }
}
