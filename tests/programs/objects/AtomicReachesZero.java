// no-runtime-exception: unknown unsupported exploration is disabled
// entry: AtomicReachesZero.share
// disable: exploration,static-analysis,induction,summaries
import java.util.concurrent.atomic.AtomicInteger;

public class AtomicReachesZero {
    public static int share(int total) {
        AtomicInteger left = new AtomicInteger(1);
        left.decrementAndGet();
        return total / left.get();
    }
}
