/** Builders: aliases, capacities, callbacks and the order of their checks. */
public class Builders {
    static final class Growing implements CharSequence {
        final StringBuilder target;

        Growing(StringBuilder target) { this.target = target; }

        public int length() { return 1; }

        public char charAt(int index) { target.append('!'); return 'x'; }

        public CharSequence subSequence(int start, int end) { return this; }

        public String toString() { return null; }
    }

    @Fails("abc")
    public static void insertsItself(String s) {
        StringBuilder b = new StringBuilder(s);
        assert s.length() != 3 || b.insert(2, b).toString().startsWith(s.substring(0, 2) + s);
    }

    @Fails("abcd")
    public static void insertsPartOfItself(String s) {
        if (s.length() != 4) return;
        StringBuilder b = new StringBuilder(s);
        assert b.insert(0, b, 1, 3).charAt(0) == s.charAt(1) && b.insert(1, b, 0, 3).charAt(2) == s.charAt(2);
    }

    @Fails("xyz")
    public static void bufferInsertsItself(String s) {
        if (s.length() != 3) return;
        StringBuffer b = new StringBuffer(s);
        assert b.insert(1, (CharSequence) b).charAt(3) == s.charAt(2);
    }

    @Fails("1")
    public static void insertsItselfAtAnyOffset(int at) {
        if (at < 0 || at > 3) return;
        StringBuilder b = new StringBuilder("abc");
        assert b.insert(at, b).indexOf("abc", at) == at;
    }

    @Fails({"abc", "true"})
    public static void insertsEitherItselfOrAnother(String s, boolean own) {
        if (s.length() != 3) return;
        StringBuilder b = new StringBuilder(s);
        assert b.insert(1, own ? b : new StringBuilder(s)).charAt(2) == s.charAt(1);
    }

    @Fails("a")
    public static void appendsItself(String s) {
        StringBuilder b = new StringBuilder(s);
        assert s.length() > 9 || b.append(b).length() == s.length();
    }

    @Fails(value = "a", upTo = 17)
    public static void sequenceGrowsItsTarget(String s) {
        StringBuilder b = new StringBuilder(s);
        assert s.length() > 3 || b.insert(0, new Growing(b)).length() == s.length() + 1;
    }

    @Fails("a")
    public static void textOfAnObjectIsNull(String s) {
        StringBuilder b = new StringBuilder(s);
        assert !b.append((Object) new Growing(b)).toString().endsWith("null");
    }

    @Fails({"a", "4"})
    public static void nullSequenceHasFourLetters(String s, int end) {
        if (end == 4) assert new StringBuilder(s).append((CharSequence) null, 2, end).toString().equals(s);
    }

    @Fails("aaaaaaaaaaaaaaaaa")
    public static void capacityDoubles(String s) {
        assert s.length() != 17 || new StringBuilder().append(s).capacity() == 17;
    }

    @Fails("ab")
    public static void capacityAfterTrimming(String s) {
        StringBuilder b = new StringBuilder(s);
        b.trimToSize();
        assert s.length() != 2 || b.append('c').capacity() != 6;
    }

    @Fails("ab")
    public static void lengthPadsWithZeros(String s) {
        StringBuilder b = new StringBuilder(s);
        b.setLength(1);
        b.setLength(2);
        assert s.length() != 2 || b.charAt(1) == s.charAt(1);
    }

    @Fails("\ud83d\ude80")
    public static void reverseKeepsPairs(String s) {
        assert s.length() != 2 || new StringBuilder(s).reverse().charAt(0) == s.charAt(1);
    }

    @Fails("\ude80\ud83d")
    public static void reverseMakesPairs(String s) {
        assert s.length() != 2 || new StringBuilder(s).reverse().reverse().toString().equals(s);
    }

    @Fails({"ab", "9"})
    public static void deleteClampsItsEnd(String s, int end) {
        if (s.length() == 2 && end > 2) assert new StringBuilder(s).delete(1, end).length() != 1;
    }

    @Fails("a")
    public static void charactersOfNoArray(String s) {
        new StringBuilder(s).append((char[]) null);
    }

    @Fails("2147483647")
    public static void sliceOfArrayOverflows(int count) {
        if (count > 0) new StringBuilder("a").append(new char[2], 1, count);
    }

    @Fails("3")
    public static void appendAndInsertThrowDifferently(int count) {
        try {
            new StringBuilder().append(new char[2], 0, count);
        } catch (IndexOutOfBoundsException e) {
            assert e instanceof StringIndexOutOfBoundsException;
        }
    }

    @Fails("-1")
    public static void negativeCapacity(int capacity) {
        new StringBuilder(capacity % 100);
    }

    @Fails("a")
    public static void charIsACapacity(char c) {
        assert new StringBuilder(c).length() == 1;
    }

    @Fails("a")
    public static void buildersAreNotEqual(String s) {
        assert new StringBuilder(s).equals(new StringBuilder(s));
    }

    @Fails
    public static void codePointsOfABuilderKnowTheirNumber() {
        assert new StringBuilder("ab").codePoints().spliterator().getExactSizeIfKnown() < 0;
    }

    @Fails
    public static void messageOfAConstructorsNullCheck() {
        try {
            new String((char[]) null);
        } catch (NullPointerException e) {
            assert e.getMessage() == null;
        }
    }

    @Fails("a")
    public static void concatenationConvertsInOrder(String s) {
        StringBuilder b = new StringBuilder(s);
        Object changing = new Object() {
            public String toString() { return b.append('!').substring(0, 0); }
        };
        assert (changing + "" + b).equals(s);
    }
}
