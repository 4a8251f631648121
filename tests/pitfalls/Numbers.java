import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** The edges of Math and of the boxed types. */
public class Numbers {
    @Fails("-9223372036854775808")
    public static void absoluteValueIsNegative(long n) {
        assert Math.abs(n) >= 0;
    }

    @Fails("0.49999999999999994")
    public static void roundsJustBelowAHalfDown(double d) {
        assert d < 0 || d > 1 || Math.round(d) == (long) Math.floor(d + 0.5);
    }

    @Fails("-2.5")
    public static void roundsANegativeHalfUp(float f) {
        assert f != -2.5f || Math.round(f) == -3;
    }

    @Fails("NaN")
    public static void roundsNotANumberToZero(double d) {
        assert d == d || Math.round(d) != 0;
    }

    @Fails("-0.0")
    public static void minimumOfZeros(double d) {
        assert d != 0 || 1 / Math.min(0.0, d) > 0;
    }

    @Fails("NaN")
    public static void maximumIsNotANumber(float f) {
        assert Math.max(f, 1) >= 1;
    }

    @Fails("-0.5")
    public static void ceilingIsNegativeZero(double d) {
        assert Math.ceil(d) != 0 || 1 / Math.ceil(d) > 0;
    }

    @Fails("-0.0")
    public static void rootOfNegativeZero(double d) {
        assert d != 0 || 1 / Math.sqrt(d) > 0;
    }

    @Fails("Infinity")
    public static void oneToThePowerOfInfinity(double d) {
        assert d != Double.POSITIVE_INFINITY || Math.pow(1, d) == 1;
    }

    @Fails("NaN")
    public static void notANumberToThePowerOfZero(double d) {
        assert d == d || Math.pow(d, 0) != 1;
    }

    @Fails("Infinity")
    public static void sineOfInfinity(double d) {
        assert d != d || Math.sin(d) <= 1;
    }

    @Fails("0")
    public static void strictLogarithmOfZero(double d) {
        assert d != 0 || StrictMath.log(d) > -1e300;
    }

    @Fails("-1000")
    public static void exponentialUnderflows(double d) {
        assert d != -1000 || Math.exp(d) > 0;
    }

    @Fails("NaN")
    public static void hypotenuseOfInfinityAndNotANumber(double d) {
        assert d == d || Double.isNaN(Math.hypot(Double.POSITIVE_INFINITY, d));
    }

    @Fails
    public static void notANumberKeepsItsBits() {
        assert Float.floatToRawIntBits(Float.intBitsToFloat(0x7FC00001)) == 0x7FC00000;
    }

    @Fails
    public static void notANumberKeepsItsBitsInABuffer() {
        assert ByteBuffer.allocate(8).putDouble(Double.longBitsToDouble(-1)).get(0) >= 0;
    }

    @Fails
    public static void signOfNotANumber() {
        assert Math.copySign(1, Double.longBitsToDouble(-1)) > 0;
    }

    @Fails
    public static void fusedProductDoesNotRound() {
        double third = Double.parseDouble("0.1");
        assert Math.fma(third, 10, -1) == third * 10 - 1;
    }

    @Fails("0")
    public static void zeroHasAllTrailingZeros(long n) {
        assert Long.numberOfTrailingZeros(n) < 64;
    }

    @Fails("0")
    public static void floorOfZero(int n) {
        Math.floorMod(1, n);
    }

    @Fails("-2147483648")
    public static void absoluteValueOverflows(int n) {
        Math.absExact(n);
    }

    @Fails("-0.0")
    public static void boxedZerosAreOrdered(double d) {
        assert d != 0 || Double.compare(d, 0) == 0;
    }

    @Fails("NaN")
    public static void arraysOfNotANumberAreEqual(double d) {
        assert d == d || !Arrays.equals(new double[] {1, 2, d}, new double[] {1, 2, Double.NaN});
    }

    @Fails("\u01c5")
    public static void titleCaseIsNeither(char c) {
        assert !Character.isLetter(c) || c < 0x1C4 || c > 0x1C6 || Character.isUpperCase(c) || Character.isLowerCase(c);
    }

    @Fails("\u00ff")
    public static void upperCaseLeavesLatin1(char c) {
        assert c > 255 || Character.toUpperCase(c) <= 255;
    }

    @Fails("\u00bd")
    public static void fractionHasANegativeValue(char c) {
        assert c > 255 || Character.getNumericValue(c) >= -1;
    }

    @Fails("256")
    public static void checksumsTakeOneByte(int n) {
        CRC32 wide = new CRC32();
        Adler32 narrow = new Adler32();
        wide.update(n);
        narrow.update(n);
        assert n != 256 || wide.getValue() != 0xD202EF8DL || narrow.getValue() != 0x10001;
    }

    @Fails("3")
    public static void remainderTakesTheNearestQuotient(double d) {
        assert d != 3 || Math.IEEEremainder(d, 2) > 0;
    }

    @Fails("2.5")
    public static void tieRoundsToEven(double d) {
        assert d != 2.5 || Math.rint(d) == 3;
    }

    @Fails("-0.0")
    public static void angleOfNegativeZero(double d) {
        assert d != 0 || Math.atan2(d, -1) > 0;
    }

    @Fails("-8")
    public static void negativeBaseHasNoRoot(double d) {
        assert d != -8 || Math.pow(d, 1.0 / 3) < 0;
    }

    @Fails("1")
    public static void noBitFollows(int n) {
        BitSet bits = new BitSet();
        bits.get(bits.nextSetBit(n & 7));
    }
}
