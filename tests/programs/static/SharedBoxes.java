// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

/** Two boxing conversions may give one object. */
public class SharedBoxes {
    public static void main(String[] args) {
        Integer first = Verifier.nondetInt();
        Integer second = 5;
        assert first != second;
    }
}
