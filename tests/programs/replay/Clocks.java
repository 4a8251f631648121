// valid-assert: violation

public class Clocks {
    public static void main(String[] args) {
        assert System.nanoTime() != 5 || System.currentTimeMillis() != 86_400_000L;
    }
}
