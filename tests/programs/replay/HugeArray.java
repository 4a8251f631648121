// no-runtime-exception: unknown memory
import org.sosy_lab.sv_benchmarks.Verifier;

public class HugeArray {
    public static void main(String[] args) {
        long[] old = new long[Verifier.nondetInt() & Integer.MAX_VALUE];
        long[] grown = new long[old.length + 1];
    }
}
