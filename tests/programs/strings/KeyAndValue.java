// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class KeyAndValue {
    public static void main(String[] args) throws Exception {
        String line = Verifier.nondetString();
        int at = line.indexOf('=');
        if (at >= 0) {
            String key = line.substring(0, at);
            assert !key.contains("=");
            assert (key + "=" + line.substring(at + 1)).length() == line.length();
        }
    }
}
