import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Which objects are the same one. */
public class Identities {
    static class Named<T> {}

    @Fails
    public static void simpleName() {
        assert Named.class.getSimpleName() == "Named";
    }

    @Fails
    public static void nameOfAClassIsInterned() {
        assert Named.class.getName() != "Identities$Named";
    }

    @Fails
    public static void nameOfTheMainThread() {
        assert Thread.currentThread().getName() == "main";
    }

    @Fails
    public static void nameOfTheMainGroup() {
        assert Thread.currentThread().getThreadGroup().getName() == "main";
    }

    @Fails
    public static void lineSeparator() {
        assert System.lineSeparator() == "\n";
    }

    @Fails
    public static void fixedProperty() {
        assert System.getProperty("file.separator") == "/";
    }

    @Fails
    public static void propertyIsOneObject() {
        String home = System.getProperty("java.home");
        assert home.isEmpty() || home != System.getProperty("java.home");
    }

    @Fails
    public static void messageOfTheJvm() {
        try {
            new Object().notify();
        } catch (IllegalMonitorStateException e) {
            assert e.getMessage() == "current thread is not owner";
        }
    }

    @Fails("true")
    public static void booleanJoinedToNothing(boolean b) {
        assert !b || "" + b != "true";
    }

    @Fails("NaN")
    public static void notANumberJoinedToNothing(double d) {
        assert d == d || "" + d != "NaN";
    }

    @Fails
    public static void concreteInfinityJoinedToNothing() {
        float f = Float.parseFloat("Infinity");
        assert "" + f != "Infinity";
    }

    @Fails("a")
    public static void stringJoinedToNothingIsNew(String s) {
        assert s + "" == s;
    }

    @Fails("ab")
    public static void substringOfAllIsTheReceiver(String s) {
        assert s.substring(0) != s;
    }

    @Fails("ab")
    public static void emptySubstringIsTheLiteral(String s) {
        assert s.isEmpty() || s.substring(1, 1) != "";
    }

    @Fails
    public static void trimmedCopyIsItself() {
        String s = new String("a");
        assert s.trim() != s;
    }

    @Fails("a")
    public static void lowerCaseIsTheReceiver(String s) {
        assert !s.equals("a") || s.toLowerCase() != s;
    }

    @Fails("a")
    public static void repeatedOnceIsTheReceiver(String s) {
        assert s.length() != 1 || s.repeat(1) != s;
    }

    @Fails("java")
    public static void internedCopyIsNotItself(String s) {
        String copy = new String(s);
        assert copy.intern() == copy;
    }

    @Fails("127")
    public static void smallBoxesAreShared(int n) {
        assert n < 127 || (Integer) n != (Integer) n;
    }

    @Fails("128")
    public static void largeBoxesAreNot(long n) {
        assert (Long) n == (Long) n;
    }

    @Fails("\u00e9")
    public static void wideCharactersAreNot(char c) {
        assert c > 255 || (Character) c == (Character) c;
    }

    @Fails("0")
    public static void doublesAreNever(double d) {
        assert d != 0 || (Double) d == (Double) d;
    }

    @Fails
    public static void parsedBoxIsShared() {
        assert Integer.valueOf("7") != Integer.valueOf(7);
    }

    @Fails("5")
    public static void identityMapMergesSmallBoxes(int n) {
        Map<Object, Object> map = new IdentityHashMap<>();
        map.put(5, "five");
        assert n != 5 || map.get(n) == null;
    }

    @Fails("1")
    public static void elementByReflectionIsANewBox(int n) {
        assert n != 1 || Array.get(new int[] {n}, 0) == Integer.valueOf(n);
    }

    @Fails
    public static void truthByReflectionIsANewBox() {
        assert Array.get(new boolean[] {true}, 0) == Boolean.TRUE;
    }

    @Fails("a")
    public static void joinerReturnsItself(String s) {
        StringJoiner joiner = new StringJoiner(",");
        assert joiner.add(s) != joiner;
    }

    @Fails("1")
    public static void lockOfASmallBoxIsShared(int n) {
        Integer lock = n;
        synchronized (lock) {
            assert !Thread.holdsLock(1);
        }
    }
}
