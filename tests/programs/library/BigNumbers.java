// no-runtime-exception: violation ArithmeticException
// disable: static-analysis,fuzzing
import java.math.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class BigNumbers {
    public static void main(String[] args) {
        BigDecimal.valueOf(Verifier.nondetInt()).add(BigDecimal.TEN).toBigInteger().intValueExact();
    }
}
