// termination: violation EndlessLoop
// entry: SignedShift.bits

public class SignedShift {
    public static int bits(int word) {
        int count = 0;
        for (; word != 0; word >>= 1) count += word & 1;
        return count;
    }
}
