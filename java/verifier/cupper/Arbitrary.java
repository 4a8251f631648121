package cupper;

import org.sosy_lab.sv_benchmarks.Verifier;

/** What a driver makes its values with. The interpreter does most of these in one step. */
public final class Arbitrary {
    private Arbitrary() {}

    /** A caller may pass a literal, or an equal string that is another object. */
    public static String string(String text, boolean copy) {
        return copy ? new String(text) : text.intern();
    }

    /** One of so many alternatives. The interpreter tries the first ones first. */
    public static int choose(int count) {
        int chosen = Verifier.nondetInt();
        Verifier.assume(chosen >= 0);
        Verifier.assume(chosen < count);
        return chosen;
    }

    /** The interpreter logs the value in the place of this input, so that a witness can tell what happened. */
    public static void note(int value) {
        Verifier.nondetInt();
    }

    /** The interpreter drops the run unless the exception is intended. */
    public static void assumeIntended(Exception thrown) {}

    public static void assumeClassIsNot(Object object, String... names) {
        for (String name : names) {
            Verifier.assume(!object.getClass().getName().equals(name));
        }
    }

    /** The interpreter ends the path as unknown. */
    public static Error unsupported(String what) {
        drop();
        return new Error(what);
    }

    public static void drop() {
        Verifier.assume(false);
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
