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
}
