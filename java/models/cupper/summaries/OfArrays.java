package cupper.summaries;

/** What the JDK does with intrinsics, which the analysis cannot follow. */
final class OfArrays {
    private OfArrays() {}

    static boolean equals(byte[] first, byte[] second) {
        return Abstract.any();
    }

    static int hashCode(byte[] array) {
        return Abstract.anyInt();
    }

    static boolean equals(char[] first, char[] second) {
        return Abstract.any();
    }

    static int hashCode(char[] array) {
        return Abstract.anyInt();
    }

    static boolean equals(int[] first, int[] second) {
        return Abstract.any();
    }

    static int hashCode(int[] array) {
        return Abstract.anyInt();
    }

    static boolean equals(long[] first, long[] second) {
        return Abstract.any();
    }

    static int hashCode(long[] array) {
        return Abstract.anyInt();
    }

    static boolean equals(double[] first, double[] second) {
        return Abstract.any();
    }

    static int hashCode(double[] array) {
        return Abstract.anyInt();
    }

    static void sort(byte[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(char[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(short[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(int[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(long[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(float[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    static void sort(double[] array, int from, int to) {
        sortRange(array, array.length, from, to);
    }

    private static void sortRange(Object array, int length, int from, int to) {
        if (from > to) throw Abstract.fail(IllegalArgumentException.class);
        if (from < 0 || to > length) throw Abstract.fail(ArrayIndexOutOfBoundsException.class);
        Abstract.overwrite(array);
    }
}
