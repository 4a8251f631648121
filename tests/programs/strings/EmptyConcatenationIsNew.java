// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class EmptyConcatenationIsNew {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        Verifier.assume(s.isEmpty());
        assert s + s == "";
    }
}
