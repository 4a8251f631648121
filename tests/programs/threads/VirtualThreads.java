// valid-assert: violation
// jdk: 21
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class VirtualThreads {
    static volatile int count;

    public static void main(String[] args) throws InterruptedException {
        Thread first = Thread.startVirtualThread(() -> count++);
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            pool.submit(() -> count++);
        }
        first.join();
        assert count == 2;
    }
}
