// valid-assert: unknown bounded
// disable: static-analysis,induction,summaries,merging
// effort: 1.5
import java.util.Locale;
import java.util.Scanner;
import org.sosy_lab.sv_benchmarks.Verifier;

/** A run that begins with the JDK as another left it fails here, and no real one does. */
public class LeftBehindInTheJdk {
    public static void main(String[] args) {
        new Scanner("1").nextInt();
        String text = Verifier.nondetString();
        assert Locale.getDefault() != Locale.ITALY;
        Locale.setDefault(Locale.ITALY);
        for (int i = 0; i < text.length(); i++) assert text.charAt(i) >= 0;
    }
}
