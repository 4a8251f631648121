// valid-assert: unknown precision-loss
// disable: static-analysis,fuzzing
// effort: 0.3
import java.time.*;

/** A real clock may be finer than the milliseconds that a replay supplies, so this is not safe. */
public class FineClock {
    public static void main(String[] args) {
        assert (Instant.now().getNano() & 1) == 0;
    }
}
