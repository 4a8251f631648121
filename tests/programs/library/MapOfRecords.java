// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class MapOfRecords {
    record Cell(int row, int column) {}

    public static void main(String[] args) {
        Cell a = new Cell(Verifier.nondetInt(), 1), b = new Cell(Verifier.nondetInt(), 1);
        HashSet<Object> seen = new HashSet<>(List.of("start", a));
        Set<?> before = (Set<?>) seen.clone();
        assert seen.add(b) == (a.row != b.row);
        assert seen.remove(a) && seen.contains("start") && before.contains(a);
    }
}
