// valid-assert: violation
// no-runtime-exception: violation java.lang.NumberFormatException
import org.sosy_lab.sv_benchmarks.Verifier;

public class ForeignDigits {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        if (Integer.parseInt(s) == 7 && s.length() == 1) {
            assert s.equals("7");
        }
    }
}
