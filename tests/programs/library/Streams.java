// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;
import java.util.stream.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class Streams {
    public static void main(String[] args) {
        int a = Verifier.nondetInt(), b = Verifier.nondetInt();
        Optional<Integer> least = Stream.of(a, b, a).distinct().sorted().findFirst();
        assert least.get() == Math.min(a, b);
    }
}
