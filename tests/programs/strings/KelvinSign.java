// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class KelvinSign {
    public static void main(String[] args) throws Exception {
        char c = Verifier.nondetChar();
        assert Character.toLowerCase(c) != 'k' || c < 128;
    }
}
