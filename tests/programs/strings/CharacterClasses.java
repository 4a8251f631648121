// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class CharacterClasses {
    public static void main(String[] args) throws Exception {
        char c = Verifier.nondetChar();
        if (Character.isDigit(c)) {
            assert Character.digit(c, 10) >= 0 && !Character.isWhitespace(c);
        }
        if (c >= 'a' && c <= 'z') {
            assert Character.toUpperCase(c) == c - 32;
        }
    }
}
