// no-runtime-exception: violation NullPointerException
// disable: static-analysis,fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class PrintOfNullText {
    @Override
    public String toString() {
        return Verifier.nondetBoolean() ? "text" : null;
    }

    public static void main(String[] args) {
        System.out.print(new PrintOfNullText());
    }
}
