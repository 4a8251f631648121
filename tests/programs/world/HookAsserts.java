// valid-assert: violation
// no-runtime-exception: safe
public class HookAsserts {
    static int open;

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> { assert open == 0; }));
        open = 1;
    }
}
