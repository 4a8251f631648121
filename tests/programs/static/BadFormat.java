// no-runtime-exception: violation
import org.sosy_lab.sv_benchmarks.Verifier;

/** A format whose argument has the wrong type. */
public class BadFormat {
    public static void main(String[] args) {
        if (Verifier.nondetBoolean()) {
            System.out.printf("%d%n", "text");
        }
    }
}
