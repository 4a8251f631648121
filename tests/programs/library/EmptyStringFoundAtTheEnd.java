// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class EmptyStringFoundAtTheEnd {
    public static void main(String[] args) {
        int from = Verifier.nondetInt(), found = "abc".indexOf(Verifier.nondetString(), from);
        assert found < 0 || found >= from;
    }
}
