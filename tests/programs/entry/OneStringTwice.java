// valid-assert: unknown unsupported exploration is disabled
// entry: OneStringTwice.check
// disable: exploration

public class OneStringTwice {
    static void check(String first, String second) {
        assert first != second || first == "";
    }
}
