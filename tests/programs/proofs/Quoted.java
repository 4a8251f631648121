// valid-assert: safe induction
import org.sosy_lab.sv_benchmarks.Verifier;

public class Quoted {
    public static void main(String[] args) {
        String text = Verifier.nondetString();
        StringBuilder cell = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\t') cell.append("\\t");
            else cell.append(c);
        }
        assert !cell.toString().contains("\t");
    }
}
