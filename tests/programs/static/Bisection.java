// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** The midpoint is in bounds even where the sum of the ends overflows. */
public class Bisection {
    public static void main(String[] args) {
        int size = Verifier.nondetInt();
        Verifier.assume(size >= 0);
        int[] values = new int[size];
        int low = 0;
        int high = values.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            if (values[middle] < Verifier.nondetInt()) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
    }
}
