// termination: safe
// entry: Halving.bits

public class Halving {
    public static int bits(int word) {
        int count = 0;
        for (; word != 0; word >>>= 1) count += word & 1;
        return count;
    }
}
