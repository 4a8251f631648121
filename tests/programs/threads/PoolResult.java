// valid-assert: safe exploration
// no-deadlock: safe
// assumes: a second or more
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public class PoolResult {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        int[] result = {0};
        pool.execute(() -> result[0] = 3);
        pool.shutdown();
        assert pool.awaitTermination(10, TimeUnit.SECONDS) && result[0] == 3;
    }
}
