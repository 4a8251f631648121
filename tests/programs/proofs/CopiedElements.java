// valid-assert: safe induction
// disable: static-analysis,exploration
import org.sosy_lab.sv_benchmarks.Verifier;

class CopiedElements {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n > 0);
        int[] from = new int[n];
        int[] to = new int[n];
        for (int i = 0; i < n; i++) {
            from[i] = Verifier.nondetInt();
        }
        for (int i = 0; i < n; i++) {
            to[i] = from[i];
        }
        int at = Verifier.nondetInt();
        if (at >= 0 && at < n) {
            assert to[at] == from[at];
        }
    }
}
