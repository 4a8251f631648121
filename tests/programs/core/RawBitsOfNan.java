// valid-assert: unknown precision-loss

public class RawBitsOfNan {
    public static void main(String[] args) {
        double zero = 0;
        long bits = Double.doubleToRawLongBits(zero / zero);
        assert bits == 0x7ff8000000000000L || bits == 0xfff8000000000000L;
    }
}
