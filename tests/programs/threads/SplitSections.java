// thread-safe: violation NotLinearizable
// entry: SplitSections
public class SplitSections {
    private int balance = 1;

    public synchronized int balance() {
        return balance;
    }

    public boolean withdraw() {
        if (balance() <= 0) {
            return false;
        }
        synchronized (this) {
            balance--;
        }
        return true;
    }
}
