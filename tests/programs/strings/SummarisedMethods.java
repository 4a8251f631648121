// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class SummarisedMethods {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        String[] fields = s.split(",", -1);
        assert fields.length >= 1 && fields[0] != null;
        assert s.toLowerCase().isEmpty() == s.isEmpty();
        assert s.strip().length() <= s.length();
        assert new StringBuilder(s).reverse().length() == s.length();
        s.replaceAll("\\s+", " ").equalsIgnoreCase(s);
    }
}
