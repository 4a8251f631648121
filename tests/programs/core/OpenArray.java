// valid-assert: safe exploration
// no-runtime-exception: safe
// disable: static-analysis,induction,summaries
import org.sosy_lab.sv_benchmarks.Verifier;

public class OpenArray {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        int i = Verifier.nondetInt();
        Verifier.assume(i >= 0 && i < n);
        byte[] bytes = new byte[n];
        bytes[0] = 7;
        bytes[i] = (byte) 200;
        byte[] copy = new byte[n];
        System.arraycopy(bytes, 0, copy, 0, n);
        assert copy[i] == -56 && copy[0] == (i == 0 ? -56 : 7) && (n - 1 == i || n == 1 || copy[n - 1] == 0);
    }
}
