// valid-assert: violation AssertionError "admin"
// entry: LiteralArgument.check

public class LiteralArgument {
    static void check(String role) {
        assert role != "admin";
    }
}
