// valid-assert: violation AssertionError new String("admin")
// entry: CopiedArgument.check

public class CopiedArgument {
    static void check(String role) {
        assert role == "admin" || !role.equals("admin");
    }
}
