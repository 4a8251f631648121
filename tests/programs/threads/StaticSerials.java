// thread-safe: unknown bounded
// entry: StaticSerials
// effort: 0.3
import java.util.concurrent.atomic.AtomicInteger;

/** Its results differ from one object to the next, which is no fault. */
public final class StaticSerials {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    public int next() {
        return SERIALS.incrementAndGet();
    }
}
