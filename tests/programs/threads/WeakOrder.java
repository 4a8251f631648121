// valid-assert: unknown precision-loss
import java.util.concurrent.atomic.AtomicInteger;

/** With these orders both threads can read zero, which no order of their steps gives. */
public class WeakOrder {
    static final AtomicInteger X = new AtomicInteger(), Y = new AtomicInteger();
    static int seen;

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> {
            X.lazySet(1);
            seen = Y.get();
        });
        other.start();
        Y.lazySet(1);
        int own = X.get();
        other.join();
        assert own + seen > 0;
    }
}
