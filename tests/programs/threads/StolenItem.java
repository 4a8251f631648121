// no-runtime-exception: violation java.util.NoSuchElementException
import java.util.ArrayDeque;

public class StolenItem {
    final ArrayDeque<Integer> items = new ArrayDeque<>();

    synchronized void put() {
        items.add(1);
        notify();
    }

    synchronized void take() {
        try {
            if (items.isEmpty()) {
                wait();
            }
        } catch (InterruptedException e) {
            return;
        }
        items.remove();
    }

    public static void main(String[] args) {
        StolenItem queue = new StolenItem();
        new Thread(queue::take).start();
        new Thread(queue::take).start();
        queue.put();
        queue.put();
    }
}
