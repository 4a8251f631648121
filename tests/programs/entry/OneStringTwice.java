// valid-assert: unknown
// entry: OneStringTwice.check
// disable: exploration

public class OneStringTwice {
    static void check(String first, String second) {
        assert first != second || first == "";
    }
}
