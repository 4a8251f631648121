// valid-assert: unknown unsupported

public class SecondThread {
    static boolean done;

    public static void main(String[] args) throws Exception {
        Thread thread = new Thread(() -> done = true);
        thread.start();
        thread.join();
        assert !done;
    }
}
