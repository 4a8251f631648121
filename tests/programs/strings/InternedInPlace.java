// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class InternedInPlace {
    public static void main(String[] args) throws Exception {
        String made = new StringBuilder("never a ").append("literal").toString();
        assert made.intern() != made;
    }
}
