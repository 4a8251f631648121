// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class SignOfFloatText {
    public static void main(String[] args) throws Exception {
        double d = Verifier.nondetDouble();
        assert !(d > 0) || !Double.toString(d).startsWith("-");
    }
}
