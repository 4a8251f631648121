// no-runtime-exception: unknown unsupported exploration is disabled
// entry: UnexcusedThrow.parse
// disable: exploration,induction,summaries
public class UnexcusedThrow {
    /** The exception is an IllegalArgumentException, but the JDK makes it. */
    public static int parse(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("empty");
        }
        return Integer.parseInt(text);
    }
}
