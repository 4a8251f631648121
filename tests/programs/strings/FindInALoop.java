// valid-assert: safe
// no-runtime-exception: safe
// disable: static-analysis
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sosy_lab.sv_benchmarks.Verifier;

/** Induction forgets the array in which the matcher keeps its groups. */
public class FindInALoop {
    public static void main(String[] args) {
        String s = Verifier.nondetString();
        Matcher matcher = Pattern.compile("a+").matcher(s);
        while (matcher.find()) {
            assert matcher.start(0) <= s.length();
        }
    }
}
