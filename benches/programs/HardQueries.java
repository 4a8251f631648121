import org.sosy_lab.sv_benchmarks.Verifier;

/** Has few paths, and a costly query on each. */
class Main {
    static int bits(int value) {
        value -= (value >>> 1) & 0x55555555;
        value = (value & 0x33333333) + ((value >>> 2) & 0x33333333);
        return ((value + (value >>> 4)) & 0x0f0f0f0f) * 0x01010101 >>> 24;
    }

    public static void main(String[] args) {
        int value = Verifier.nondetInt();
        for (int turn = 1; turn <= 12; turn++) {
            if (Verifier.nondetBoolean()) {
                int part = value & (0xffff << turn);
                assert bits(part) == bits(Integer.rotateLeft(part, turn));
                return;
            }
        }
    }
}
