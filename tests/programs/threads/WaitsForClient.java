// no-deadlock: unknown bounded
// entry: WaitsForClient.await
// effort: 0.3
import java.util.concurrent.CountDownLatch;

public final class WaitsForClient {
    private static final CountDownLatch OPEN = new CountDownLatch(1);

    public static void await() throws InterruptedException {
        OPEN.await();
    }

    public static void open() {
        OPEN.countDown();
    }
}
