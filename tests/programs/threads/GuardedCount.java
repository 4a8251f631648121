// valid-assert: safe exploration
// no-data-race: safe
// no-deadlock: safe
// entry: GuardedCount.add
public class GuardedCount {
    private long sum;

    private synchronized void put(int amount) {
        sum += amount;
    }

    public static void add(int first, int second) throws InterruptedException {
        GuardedCount count = new GuardedCount();
        Thread other = new Thread(() -> count.put(first));
        other.start();
        count.put(second);
        other.join();
        assert count.sum == (long) first + second;
    }
}
