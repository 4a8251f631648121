package org.sosy_lab.sv_benchmarks;

/**
 * The inputs of a program. Each {@code nondet} method returns any value of its type.
 *
 * <p>The interpreter models the native methods, and a replay redirects their callers.
 */
public final class Verifier {
    public Verifier() {}

    /** Drops every run in which {@code condition} is false. */
    public static native void assume(boolean condition);

    public static native boolean nondetBoolean();

    public static native byte nondetByte();

    public static native char nondetChar();

    public static native short nondetShort();

    public static native int nondetInt();

    public static native long nondetLong();

    public static native float nondetFloat();

    public static native double nondetDouble();

    /** Never null; of any length and any UTF-16 units. */
    public static native String nondetString();

    public static <T> T nondetObject(Class<T> type, ObjectFactory<T> factory) {
        return factory.createObject();
    }
}
