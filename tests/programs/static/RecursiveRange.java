// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** The bounds of a divide-and-conquer recursion. */
public class RecursiveRange {
    static int sum(int[] values, int from, int to) {
        if (to - from == 1) {
            return values[from];
        }
        int middle = from + (to - from) / 2;
        return sum(values, from, middle) + sum(values, middle, to);
    }

    public static void main(String[] args) {
        int size = Verifier.nondetInt();
        Verifier.assume(size > 0);
        sum(new int[size], 0, size);
    }
}
