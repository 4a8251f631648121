// valid-assert: safe
// no-runtime-exception: safe
import java.io.BufferedReader;
import java.io.StringReader;
import org.sosy_lab.sv_benchmarks.Verifier;

public class FirstLine {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        String line = new BufferedReader(new StringReader(s)).readLine();
        assert line == null ? s.isEmpty() : line.length() <= s.length();
    }
}
