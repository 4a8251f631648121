// no-deadlock: violation Deadlock
// entry: LockOrder.move
import java.util.concurrent.locks.ReentrantLock;

public class LockOrder {
    static void both(ReentrantLock first, ReentrantLock second) {
        first.lock();
        second.lock();
        second.unlock();
        first.unlock();
    }

    public static void move(int key) {
        ReentrantLock a = new ReentrantLock(), b = new ReentrantLock();
        new Thread(() -> both(a, b)).start();
        both(key == 4711 ? b : a, key == 4711 ? a : b);
    }
}
