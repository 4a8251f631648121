// no-runtime-exception: safe class-invariants
// entry: SelfContainedCalls.use
// disable: exploration,static-analysis,induction,summaries
import java.lang.reflect.Field;
import java.text.NumberFormat;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collector;
import java.util.stream.Stream;

public class SelfContainedCalls {
    private final AtomicLong calls = new AtomicLong();

    public long use(CountDownLatch latch, Field field, byte[] bytes, String text) throws Exception {
        latch.await(calls.incrementAndGet(), TimeUnit.SECONDS);
        Arrays.sort(bytes, 0, bytes.length);
        Collector.of(StringBuilder::new, (all, one) -> {}, (left, right) -> left);
        return Stream.of(field.getName()).count() + NumberFormat.getInstance().parse(text).longValue();
    }
}
