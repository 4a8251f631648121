// no-runtime-exception: violation ArrayIndexOutOfBoundsException
import org.sosy_lab.sv_benchmarks.Verifier;

public class ThousandthIteration {
    public static void main(String[] args) {
        int[] stack = new int[1500];
        int top = 0;
        for (int steps = Verifier.nondetInt(); steps > 0; steps--) {
            if (Verifier.nondetChar() == '(') {
                stack[top++] = steps;
            } else {
                top = 0;
            }
        }
    }
}
