// valid-assert: violation
// entry: UnseededRandom.roll
import java.util.Random;

public class UnseededRandom {
    private final Random random = new Random();

    public void roll() {
        assert random.nextInt() != 5 || random.nextInt(1000) != 6 || random.nextLong() != 7;
    }
}
