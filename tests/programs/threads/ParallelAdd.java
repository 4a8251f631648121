// no-data-race: violation DataRace
// valid-assert: violation
import java.util.stream.IntStream;

public class ParallelAdd {
    static int sum;

    public static void main(String[] args) {
        IntStream.of(1, 2).parallel().forEach(value -> sum += value);
        assert sum == 3;
    }
}
