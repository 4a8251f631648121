// valid-assert: safe
// entry: SameVariableTwice.check
public class SameVariableTwice {
    public static void check() {
        String first = System.getenv("MODE");
        assert first == null || first.equals(System.getenv("MODE"));
    }
}
