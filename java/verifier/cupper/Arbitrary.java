package cupper;

import org.sosy_lab.sv_benchmarks.Verifier;

/** Makes arguments of inputs. The interpreter does each of these in one step, without a fork. */
public final class Arbitrary {
    private Arbitrary() {}

    /** A caller may pass a literal, or an equal string that is another object. */
    public static String string(String text, boolean copy) {
        return copy ? new String(text) : text.intern();
    }

    public static void fill(boolean[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetBoolean();
        }
    }

    public static void fill(byte[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetByte();
        }
    }

    public static void fill(char[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetChar();
        }
    }

    public static void fill(short[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetShort();
        }
    }

    public static void fill(int[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetInt();
        }
    }

    public static void fill(long[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetLong();
        }
    }

    public static void fill(float[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetFloat();
        }
    }

    public static void fill(double[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = Verifier.nondetDouble();
        }
    }
}
