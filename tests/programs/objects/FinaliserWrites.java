// valid-assert: safe
// entry: FinaliserWrites.check
// assumes: finaliser
public class FinaliserWrites {
    private static int freed;

    private static class Resource {
        final byte[] bytes = new byte[8];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { freed = 1; }
    }

    public static void check(int count) {
        for (int i = 0; i < count; i++) new Resource();
        assert freed == 0;
    }
}
