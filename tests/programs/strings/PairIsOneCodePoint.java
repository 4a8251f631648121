// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class PairIsOneCodePoint {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        assert !s.matches(".") || s.length() == 1;
    }
}
