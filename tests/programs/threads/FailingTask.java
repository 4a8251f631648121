// no-runtime-exception: violation java.lang.ArithmeticException
// entry: FailingTask.share
import java.util.concurrent.CompletableFuture;

public class FailingTask {
    public static void share(int people) {
        int[] shares = new int[1];
        CompletableFuture.runAsync(() -> shares[0] = 1).join();
        new Thread(() -> shares[0] = 100 / (people - shares[0])).start();
    }
}
