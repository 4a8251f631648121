// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class UnboundedLaws {
    public static void main(String[] args) throws Exception {
        String a = Verifier.nondetString();
        String b = Verifier.nondetString();
        String joined = a + ":" + b;
        assert joined.length() == a.length() + b.length() + 1;
        assert joined.startsWith(a) && joined.endsWith(b) && joined.charAt(a.length()) == ':';
        assert joined.indexOf(':') >= 0 && joined.indexOf(':') <= a.length();
        assert joined.substring(a.length() + 1).equals(b);
        assert a.replace('x', 'y').indexOf('x') < 0;
        assert a.trim().length() <= a.length();
        assert a.equals(b) == (a.compareTo(b) == 0);
        assert !a.equals(b) || a.hashCode() == b.hashCode();
    }
}
