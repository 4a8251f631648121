// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class ReturnsItsReceiver {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        assert s.substring(0) == s && s.concat("") == s;
        assert (s.replace('a', 'b') == s) == (s.indexOf('a') < 0);
        assert new String(s) != s && s != "";
        assert (s.intern() == "word") == s.equals("word");
    }
}
