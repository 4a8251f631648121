// valid-assert: safe summaries
// disable: static-analysis,exploration
import org.sosy_lab.sv_benchmarks.Verifier;

class CountedCalls {
    static int calls;

    static int twice(int n) {
        calls++;
        return n <= 0 ? 0 : twice(n - 1) + 2;
    }

    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n >= 0);
        assert twice(n) == 2 * n && calls == n + 1;
    }
}
