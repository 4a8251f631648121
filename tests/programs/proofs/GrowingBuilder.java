// valid-assert: safe induction
// disable: static-analysis,exploration
import org.sosy_lab.sv_benchmarks.Verifier;

class GrowingBuilder {
    public static void main(String[] args) {
        String text = Verifier.nondetString();
        StringBuilder copy = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            copy.append(text.charAt(i));
        }
        assert copy.length() == text.length();
    }
}
