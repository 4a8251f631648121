// valid-assert: violation
// disable: merging
// effort: 2
import org.sosy_lab.sv_benchmarks.Verifier;

/** Only the fuzzer gets this deep, and only the solver finds the number. */
public class ChecksumAfterDeepNesting {
    public static void main(String[] args) {
        int depth = 0;
        for (int i = 0; i < 120; i++) {
            char c = Verifier.nondetChar();
            if (c == '[') depth++;
            else if (c == ']') depth--;
            else if (c == ',') depth = depth / 2;
        }
        int checksum = Verifier.nondetInt();
        if (depth == 120) assert checksum * 31337 + depth != 0x12345679;
    }
}
