// no-runtime-exception: violation
import org.sosy_lab.sv_benchmarks.Verifier;

/** Just above the constant, a float is printed with an exponent. */
public class SmallRate {
    public static void main(String[] args) {
        float rate = Verifier.nondetFloat();
        if (rate > 0.0005f && rate < 0.5f) Long.parseLong(Float.toString(rate).substring(2));
    }
}
