// valid-assert: safe summaries
import org.sosy_lab.sv_benchmarks.Verifier;

/** The count is bounded only in the first mode, and overflows freely in the other. */
public class BoundInOneMode {
    static int walk(int mode, int count) {
        if (mode == 0) return count > 0 && Verifier.nondetBoolean() ? walk(0, count - 1) + walk(1, count) : count;
        return Verifier.nondetBoolean() ? walk(1, count + 1) : 0;
    }

    public static void main(String[] args) {
        int count = Verifier.nondetInt();
        if (count >= 0 && count <= 1000) assert walk(0, count) >= 0;
    }
}
