// valid-assert: violation
// disable: static-analysis,fuzzing
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class FormattedNumber {
    public static void main(String[] args) {
        assert !String.format(Locale.ROOT, "%04d", Verifier.nondetShort()).equals("-042");
    }
}
