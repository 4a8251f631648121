// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class EnumByName {
    enum Size { SMALL, LARGE }

    public static void main(String[] args) {
        String name = Verifier.nondetString();
        try {
            EnumSet<Size> rest = EnumSet.complementOf(EnumSet.of(Size.valueOf(name)));
            assert rest.contains(Size.SMALL) == name.equals("LARGE");
        } catch (IllegalArgumentException unknown) {
            assert !name.equals("SMALL");
        }
    }
}
