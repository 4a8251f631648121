// no-deadlock: violation Deadlock
// entry: LockUpgrade.refresh
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class LockUpgrade {
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    public void refresh() {
        lock.readLock().lock();
        lock.writeLock().lock();
    }
}
