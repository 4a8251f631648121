// valid-assert: safe exploration
// no-data-race: safe
// no-deadlock: safe
public class SpinFlag {
    static volatile boolean done;
    static int result;

    public static void main(String[] args) throws InterruptedException {
        new Thread(() -> {
            result = 7;
            done = true;
        }).start();
        while (!done) {
            Thread.sleep(1);
        }
        assert result == 7;
    }
}
