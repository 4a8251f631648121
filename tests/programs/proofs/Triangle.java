// valid-assert: safe induction
// disable: static-analysis,exploration
import org.sosy_lab.sv_benchmarks.Verifier;

class Triangle {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n >= 0);
        int sum = 0;
        for (int i = 0; i < n; i++) {
            sum += 2 * i + 1;
        }
        assert sum == n * n;
    }
}
