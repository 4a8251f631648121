// valid-assert: violation
// disable: static-analysis,fuzzing
import java.nio.charset.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class UnpairedSurrogate {
    public static void main(String[] args) {
        String text = String.valueOf(Verifier.nondetChar());
        assert new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(text);
    }
}
