// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class AtomicsAndLocks {
    public static void main(String[] args) {
        int start = Verifier.nondetInt(), expected = Verifier.nondetInt();
        AtomicInteger counter = new AtomicInteger(start);
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        assert counter.compareAndSet(expected, 5) == (start == expected);
        lock.unlock();
        assert !lock.isLocked() && counter.incrementAndGet() == (start == expected ? 6 : start + 1);
    }
}
