package cupper.models;

import java.util.Comparator;
import java.util.Spliterator;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** What the JDK does differently for a compact string, one whose characters all lie in Latin-1. */
final class Compact {
    private static final int LAST_OF_LATIN1 = 0xFF;

    private Compact() {}

    /** It forks once, and not for each character. */
    private static boolean isLatin1(CharSequence text) {
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
        }
        return bits <= LAST_OF_LATIN1;
    }

    /** The code points of a compact string know their number, so a stream may skip their traversal. */
    static IntStream codePoints(String text) {
        IntStream general = text.codePoints();
        return isLatin1(text) ? text.chars() : general;
    }

    /** A builder that has once held a wider character stays wide, and that is not recorded. */
    static IntStream codePointsOfBuilder(CharSequence builder) {
        IntStream general = builder.codePoints();
        return StreamSupport.intStream(
                () -> (isLatin1(builder) && Vm.anyInt() == 0 ? builder.chars() : general).spliterator(),
                Spliterator.ORDERED,
                false);
    }

    /** Against a compact string, a surrogate is compared by itself and not as part of a pair. */
    static int compareIgnoringCase(Comparator<String> order, String first, String second) {
        String general = "java/lang/String$CaseInsensitiveComparator.compare(Ljava/lang/String;Ljava/lang/String;)I";
        int difference = Vm.callInt(general, order, first, second);
        boolean mayBeOfPair = Math.abs(difference) > Character.MIN_LOW_SURROGATE;
        if (!mayBeOfPair || isLatin1(first) == isLatin1(second)) {
            return difference;
        }
        for (int i = 0; i < first.length() && i < second.length(); i++) {
            int apart = folded(first.charAt(i)) - folded(second.charAt(i));
            if (apart != 0) {
                return apart;
            }
        }
        return difference;
    }

    /** A compact builder that meets a wider character starts again from there, and may read that one twice. */
    static void putChars(byte[] into, int at, CharSequence text, int from, int to) {
        for (int i = from; i < to; i++) {
            char unit = text.charAt(i);
            if (unit > LAST_OF_LATIN1) {
                guessReads();
            }
            Vm.call("java/lang/StringUTF16.putChar", into, at + i - from, (int) unit);
        }
    }

    private static native void guessReads();

    private static char folded(char unit) {
        return Character.toLowerCase(Character.toUpperCase(unit));
    }
}
