// termination: safe summaries
// entry: DeepOnly.depth

public class DeepOnly {
    public static int depth(int levels) {
        return levels <= 0 ? 0 : 1 + depth(levels - 1);
    }
}
