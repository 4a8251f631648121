import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Spliterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Strings: compact storage, case, surrogates, patterns and numbers as text. */
public class Texts {
    @Fails("ab")
    public static void countSkipsTheTraversal(String s) {
        int[] seen = {0};
        assert s.length() != 2 || s.codePoints().map(c -> seen[0]++).count() == seen[0];
    }

    @Fails
    public static void codePointsAreSized() {
        assert !"caf\u00e9".codePoints().spliterator().hasCharacteristics(Spliterator.SIZED);
    }

    @Fails("a")
    public static void codePointsHaveAnExactSize(char c) {
        assert String.valueOf(c).codePoints().spliterator().getExactSizeIfKnown() < 0;
    }

    @Fails
    public static void surrogateAgainstLatin1() {
        assert "a".compareToIgnoreCase("\ud83d\ude80") == 'a' - 0x1F680;
    }

    @Fails("z")
    public static void orderOfLatin1AndPair(char c) {
        assert c > 'z' || String.CASE_INSENSITIVE_ORDER.compare("\ud801\udc00", "" + c) > 0xFFFF;
    }

    @Fails(upTo = 17)
    public static void messageOfCharAt() {
        try {
            "abc".charAt(5);
        } catch (StringIndexOutOfBoundsException e) {
            assert !e.getMessage().startsWith("String index out of range");
        }
    }

    @Fails("\u00df")
    public static void upperCaseGrows(String s) {
        assert s.length() != 1 || s.charAt(0) != '\u00df' || s.toUpperCase(Locale.ROOT).length() == 1;
    }

    @Fails
    public static void lowerCaseGrows() {
        assert "\u0130".toLowerCase(Locale.ROOT).length() == 1;
    }

    @Fails("\u212a")
    public static void kelvinEqualsK(String s) {
        assert !s.equalsIgnoreCase("k") || s.equals("k") || s.equals("K");
    }

    @Fails("\u0130")
    public static void dottedCapitalEqualsI(String s) {
        assert !"i".equalsIgnoreCase(s) || s.charAt(0) < 128;
    }

    @Fails("\u2003")
    public static void trimAndStripDiffer(char c) {
        String s = "a" + c;
        assert s.trim().length() <= s.strip().length();
    }

    @Fails("\t")
    public static void blankIsNotEmpty(String s) {
        assert s.length() > 1 || s.isBlank() == s.isEmpty();
    }

    @Fails(",")
    public static void splitGivesNothing(String s) {
        if (s.length() < 3) s.split(",")[0].length();
    }

    @Fails("")
    public static void splitOfNothingGivesOne(String s) {
        assert !s.isEmpty() || s.split(",").length == 0;
    }

    @Fails("a")
    public static void splitReturnsItsReceiver(String s) {
        assert s.length() != 1 || s.charAt(0) != 'a' || s.split(",")[0] != s;
    }

    @Fails("a")
    public static void replacesTheEmptyString(String s) {
        assert s.length() > 1 || s.replace("", "-").equals(s);
    }

    @Fails("a")
    public static void replacementNamesAGroup(String s) {
        if (s.equals("a")) s.replaceAll("a", "$1");
    }

    @Fails("\u2028")
    public static void dotSkipsLineEnds(String s) {
        assert s.length() != 1 || s.charAt(0) < 256 || s.matches(".");
    }

    @Fails("\ud83d\ude80")
    public static void dotTakesAPair(String s) {
        assert !s.matches(".") || s.length() == 1;
    }

    @Fails("b")
    public static void groupOfAnotherBranch(String s) {
        Matcher m = Pattern.compile("(a)|b").matcher(s);
        if (m.matches()) m.group(1).length();
    }

    @Fails("b")
    public static void groupAfterNoMatch(String s) {
        Matcher m = Pattern.compile("a").matcher(s);
        m.matches();
        m.group();
    }

    @Fails({"a", "5"})
    public static void emptyStringIsFoundPastTheEnd(String s, int from) {
        assert from <= s.length() || s.indexOf("", from) < 0;
    }

    @Fails({"a", "-1"})
    public static void regionOfNegativeLength(String s, int count) {
        assert count >= 0 || !s.regionMatches(0, "zzz", 0, count);
    }

    @Fails("\ud83d\ude80")
    public static void findsHalfAPair(String s) {
        assert s.length() != 2 || s.codePointAt(0) != 0x1F680 || s.indexOf(0xDE80) < 0;
    }

    @Fails("\0")
    public static void hashOfTextIsZero(String s) {
        assert s.isEmpty() || s.hashCode() != 0;
    }

    @Fails("\u0663")
    public static void parsesOtherDigits(String s) {
        try {
            assert s.length() != 1 || Integer.parseInt(s) != 3 || s.equals("3");
        } catch (NumberFormatException e) {
            return;
        }
    }

    @Fails("1f")
    public static void parsesASuffix(String s) {
        try {
            assert !s.endsWith("f") || s.length() != 2 || Double.parseDouble(s) != 1;
        } catch (NumberFormatException e) {
            return;
        }
    }

    @Fails("false")
    public static void nullIsNoNumberToADouble(boolean known) {
        try {
            Double.parseDouble(known ? "1" : null);
        } catch (NumberFormatException e) {
            return;
        }
    }

    @Fails("37")
    public static void oddRadixPrintsDecimal(int radix) {
        assert radix <= 36 || !Integer.toString(12, radix).equals("12");
    }

    @Fails("\ud83d")
    public static void loneSurrogateIsNotEncoded(char c) {
        String s = "" + c;
        assert c < 0xD800 || new String(s.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(s);
    }

    @Fails("+")
    public static void plusIsDecoded(String s) {
        assert s.length() != 1 || s.equals("%") || URLDecoder.decode(s, StandardCharsets.UTF_8).equals(s);
    }

    @Fails("\r")
    public static void carriageReturnEndsALine(String s) throws java.io.IOException {
        if (s.length() == 1 && !s.equals("\n")) new java.io.BufferedReader(new java.io.StringReader(s)).readLine().charAt(0);
    }
}
