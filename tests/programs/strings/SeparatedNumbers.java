// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class SeparatedNumbers {
    public static void main(String[] args) throws Exception {
        int x = Verifier.nondetInt();
        int y = Verifier.nondetInt();
        String pair = x + "," + y;
        int comma = pair.indexOf(',');
        assert Integer.parseInt(pair.substring(0, comma)) == x && Integer.parseInt(pair.substring(comma + 1)) == y;
        assert !pair.equals(y + "," + x) || x == y;
    }
}
