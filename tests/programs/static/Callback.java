// valid-assert: violation
// no-runtime-exception: violation
import org.sosy_lab.sv_benchmarks.Verifier;

/** Printing an object runs its toString. */
public class Callback {
    @Override
    public String toString() {
        assert Verifier.nondetInt() != 7;
        return String.valueOf(1 / Verifier.nondetInt());
    }

    public static void main(String[] args) {
        System.out.println(new Callback());
    }
}
