// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** A computed index stays below the product of two sizes. */
public class FlatGrid {
    public static void main(String[] args) {
        int width = Verifier.nondetInt();
        int height = Verifier.nondetInt();
        Verifier.assume(width > 0 && width <= 30000 && height > 0 && height <= 30000);
        int[] cells = new int[width * height];
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                cells[y * width + x] = x;
            }
        }
    }
}
