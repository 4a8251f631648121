package cupper.host;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.StringJoiner;

/** Writes types and values as a test in one package can, in ASCII. */
final class JavaText {
    private static final int LONGEST_STRING = 500;
    private static final int MOST_ELEMENTS = 64;

    private final String packageName;

    JavaText(String packageName) {
        this.packageName = packageName;
    }

    /** Null if the test cannot name it. */
    String name(Class<?> type) {
        if (type.isArray()) {
            String element = name(type.getComponentType());
            return element == null ? null : element.concat("[]");
        }
        for (Class<?> outer = type; outer != null; outer = outer.getDeclaringClass()) {
            int modifiers = outer.getModifiers();
            boolean isNear = outer.getPackageName().equals(packageName) && !Modifier.isPrivate(modifiers);
            if (!Modifier.isPublic(modifiers) && !isNear || !outer.getModule().isExported(outer.getPackageName())) {
                return null;
            }
        }
        String name = type.getCanonicalName();
        return name != null && isName(name) ? name : null;
    }

    /** A class file may name things with text that would be code. */
    private static boolean isName(String name) {
        for (char c : name.toCharArray()) {
            if (!Character.isLetterOrDigit(c) && "_$.".indexOf(c) < 0) {
                return false;
            }
        }
        return true;
    }

    /** For null, a string, a box or an enum constant. Null for anything else, and for what is too long to read. */
    String literal(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        } else if (value instanceof String text) {
            return text.length() > LONGEST_STRING ? null : quoted('"', text);
        } else if (value instanceof Character) {
            return quoted('\'', value.toString());
        } else if (value instanceof Byte) {
            return "(byte) ".concat(value.toString());
        } else if (value instanceof Short) {
            return "(short) ".concat(value.toString());
        } else if (value instanceof Long) {
            return value.toString().concat("L");
        } else if (value instanceof Float number) {
            return Float.isFinite(number) ? value.toString().concat("f") : "Float.".concat(unbounded(number));
        } else if (value instanceof Double number) {
            return Double.isFinite(number) ? value.toString() : "Double.".concat(unbounded(number));
        } else if (value instanceof Enum<?> constant && name(constant.getDeclaringClass()) != null) {
            String text = String.join(".", name(constant.getDeclaringClass()), constant.name());
            return isName(text) ? text : null;
        }
        return null;
    }

    private static String unbounded(double number) {
        return Double.isNaN(number) ? "NaN" : number > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
    }

    /** The elements of an array with commas between them, if it is short and each has a literal. */
    String elements(Object array) {
        StringJoiner all = new StringJoiner(", ");
        for (int i = 0; i < Array.getLength(array); i++) {
            Object element = Array.get(array, i);
            boolean needsNoCast = array instanceof byte[] || array instanceof short[];
            String literal = needsNoCast ? element.toString() : literal(element);
            if (literal == null || i == MOST_ELEMENTS) {
                return null;
            }
            all.add(literal);
        }
        return all.toString();
    }

    private static String quoted(char quote, String text) {
        StringBuilder out = new StringBuilder().append(quote);
        for (char c : text.toCharArray()) {
            // javac reads Unicode escapes before literals, so line ends, quotes and backslashes need their own.
            int special = "\n\r\t\\".indexOf(c);
            if (special >= 0 || c == quote) {
                out.append('\\').append(special < 0 ? quote : "nrt\\".charAt(special));
            } else if (c >= ' ' && c <= '~') {
                out.append(c);
            } else {
                out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            }
        }
        return out.append(quote).toString();
    }
}
