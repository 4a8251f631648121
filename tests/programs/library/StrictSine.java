// valid-assert: safe
// disable: static-analysis,fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class StrictSine {
    public static void main(String[] args) {
        assert !(StrictMath.sin(Verifier.nondetDouble()) > 1) && StrictMath.log(Math.E) == 1;
    }
}
