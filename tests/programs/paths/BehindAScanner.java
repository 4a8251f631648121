// valid-assert: violation
// disable: static-analysis,induction,summaries,merging
import java.util.Scanner;
import org.sosy_lab.sv_benchmarks.Verifier;

/** The JDK takes millions of instructions to set a scanner up, once. */
public class BehindAScanner {
    public static void main(String[] args) {
        Scanner line = new Scanner(Verifier.nondetString());
        assert !line.hasNextInt() || line.nextInt() < 10;
    }
}
