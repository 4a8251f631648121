package org.sosy_lab.sv_benchmarks;

/** On the JVM, each type of input has one value. Cupper puts its own class in place of this one. */
public final class Verifier {
    public static void assume(boolean condition) {
        if (!condition) {
            throw new AssertionError("a row that the JVM runs must keep its assumptions");
        }
    }

    public static boolean nondetBoolean() { return true; }

    public static byte nondetByte() { return Byte.MIN_VALUE; }

    public static char nondetChar() { return Character.MAX_VALUE; }

    public static short nondetShort() { return Short.MIN_VALUE; }

    public static int nondetInt() { return 2; }

    public static long nondetLong() { return Long.MAX_VALUE; }

    public static float nondetFloat() { return Float.NaN; }

    public static double nondetDouble() { return -0.0; }

    public static String nondetString() { return new String("\ud83d\0"); }
}
