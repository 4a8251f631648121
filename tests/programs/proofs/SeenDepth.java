// valid-assert: unknown unsupported exploration is disabled
// disable: exploration
import org.sosy_lab.sv_benchmarks.Verifier;

/** A summary is made without the callers' frames, which this method counts. */
class SeenDepth {
    static int depth(int n) {
        return n > 0 ? depth(n - 1) : new Throwable().getStackTrace().length;
    }

    public static void main(String[] args) {
        assert depth(Verifier.nondetInt()) < 50;
    }
}
