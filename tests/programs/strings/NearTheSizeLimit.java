// valid-assert: unknown unsupported
// disable: fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class NearTheSizeLimit {
    public static void main(String[] args) throws Exception {
        // With compact strings, as a real JVM has them, this much fits.
        new StringBuilder().ensureCapacity((1 << 30) + 8);
        assert false;
    }
}
