// valid-assert: violation
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class ShortTimeout {
    public static void main(String[] args) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        new Thread(() -> done.countDown()).start();
        assert done.await(20, TimeUnit.MILLISECONDS);
    }
}
