package org.sosy_lab.sv_benchmarks;

import java.util.ArrayDeque;
import java.util.Collections;

/** Hands a program the inputs that a test has supplied. Written by Cupper. */
public final class Verifier {
    private static final ArrayDeque<Object> INPUTS = new ArrayDeque<>();

    public static void supply(Object... inputs) {
        INPUTS.clear();
        Collections.addAll(INPUTS, inputs);
    }

    private static <T> T next(Class<T> type) {
        if (!type.isInstance(INPUTS.peek())) {
            throw new Error("the test supplied no " + type.getSimpleName() + " here");
        }
        return type.cast(INPUTS.remove());
    }

    public static void assume(boolean condition) {
        if (!condition) {
            throw new Error("the inputs break an assumption");
        }
    }

    public static boolean nondetBoolean() { return next(Boolean.class); }

    public static byte nondetByte() { return next(Byte.class); }

    public static char nondetChar() { return next(Character.class); }

    public static short nondetShort() { return next(Short.class); }

    public static int nondetInt() { return next(Integer.class); }

    public static long nondetLong() { return next(Long.class); }

    public static float nondetFloat() { return next(Float.class); }

    public static double nondetDouble() { return next(Double.class); }

    public static String nondetString() { return new String(next(String.class)); }

    public static <T> T nondetObject(Class<T> type, ObjectFactory<T> factory) { return factory.createObject(); }
}
