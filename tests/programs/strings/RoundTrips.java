// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class RoundTrips {
    public static void main(String[] args) throws Exception {
        int x = Verifier.nondetInt();
        long y = Verifier.nondetLong();
        double d = Verifier.nondetDouble();
        assert Integer.parseInt(Integer.toString(x, 7), 7) == x;
        assert Long.parseLong("" + x) == x;
        assert Long.parseUnsignedLong(Long.toHexString(y), 16) == y;
        assert Double.compare(Double.parseDouble(Double.toString(d)), d) == 0;
        assert !Double.toString(d).equals("2.50");
    }
}
