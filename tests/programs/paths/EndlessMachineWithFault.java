// valid-assert: violation
// disable: fuzzing,merging
import org.sosy_lab.sv_benchmarks.Verifier;

public class EndlessMachineWithFault {
    public static void main(String[] args) {
        int previous = Verifier.nondetInt();
        Verifier.assume(previous < 5);
        while (true) {
            int next = Verifier.nondetInt();
            Verifier.assume(next <= previous + 1 && next >= previous && previous < 100);
            assert next != 9;
            previous = next;
        }
    }
}
