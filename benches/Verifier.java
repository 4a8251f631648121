package org.sosy_lab.sv_benchmarks;

/** What the benchmarks compile against. Its inputs are those of the concrete run that JBMC's competition entry makes. */
public final class Verifier {
    public static void assume(boolean condition) {
        if (!condition) {
            Runtime.getRuntime().halt(2);
        }
    }

    public static boolean nondetBoolean() { return false; }

    public static byte nondetByte() { return 11; }

    public static char nondetChar() { return 11; }

    public static short nondetShort() { return 11; }

    public static int nondetInt() { return 11; }

    public static long nondetLong() { return 11; }

    public static float nondetFloat() { return 11; }

    public static double nondetDouble() { return 11; }

    public static String nondetString() { return "JBMC at SV-COMP 2025"; }

    public static <T> T nondetObject(Class<T> type, ObjectFactory<T> factory) { return factory.createObject(); }
}
