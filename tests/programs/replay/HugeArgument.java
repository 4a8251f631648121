// no-runtime-exception: unknown memory
// entry: HugeArgument.twice
// effort: 0.5
public class HugeArgument {
    public static int twice(byte[] bytes) {
        return 1 / (bytes.length >> 30 ^ 1);
    }
}
