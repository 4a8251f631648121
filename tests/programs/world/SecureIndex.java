// no-runtime-exception: violation ArrayIndexOutOfBoundsException
// entry: SecureIndex.pick
public class SecureIndex {
    public static int pick() { return new int[] {1, 2, 3}[new java.security.SecureRandom().nextInt(4)]; }
}
