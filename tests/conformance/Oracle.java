import java.io.InputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;

/** Makes the calls of one file on the real JVM, and writes a line of notes for each to another. */
public final class Oracle implements Seen.Observer {
    /** The notes, and the three numbers that only the static analysis is given. */
    private static final int LEADING_PARAMETERS = 4;

    private static final int LONGEST_TEXT = 2000;
    private static final HexFormat HEX = HexFormat.of();

    private final Map<Object, String> contentsBefore = new IdentityHashMap<>();
    private String ending = "other";

    @Override
    public void watches(Object argument) {
        contentsBefore.putIfAbsent(argument, contents(argument));
    }

    @Override
    public void ends(Object result, Throwable thrown) {
        ending = thrown != null ? thrown.getClass().getName() : result == null ? "null" : result == Seen.first ? "first" : "other";
    }

    private boolean wrote() {
        return contentsBefore.entrySet().stream().anyMatch(before -> !before.getValue().equals(contents(before.getKey())));
    }

    private static String contents(Object object) {
        boolean isShown = object instanceof StringBuilder || object instanceof StringBuffer
                || object != null && object.getClass().isArray() && !(object instanceof Object[]);
        return isShown ? Arrays.deepToString(new Object[] {object}) : "";
    }

    public static void main(String[] args) throws Exception {
        Map<String, Method> rows = new HashMap<>();
        Properties properties = (Properties) System.getProperties().clone();
        PrintStream out = System.out;
        PrintStream err = System.err;
        InputStream in = System.in;
        try (Writer results = Files.newBufferedWriter(Path.of(args[1]))) {
            for (String line : Files.readAllLines(Path.of(args[0]))) {
                String[] words = line.split(" ");
                if (!rows.containsKey(words[1])) {
                    for (Method row : Class.forName(words[0]).getDeclaredMethods()) {
                        rows.put(row.getName(), row);
                    }
                }
                String notes = call(rows.get(words[1]), words);

                // Cupper starts each call afresh.
                System.setProperties((Properties) properties.clone());
                System.setOut(out);
                System.setErr(err);
                System.setIn(in);
                LockSupport.parkNanos(1);
                Thread.interrupted();
                Thread.currentThread().setName(new String("main"));
                Thread.currentThread().setPriority(Thread.NORM_PRIORITY);
                results.write(notes + "\n");
            }
        }
    }

    /** Nothing for a call that ran out of memory or made a very long text. */
    private static String call(Method row, String[] words) throws Exception {
        Object[] notes = new Object[Seen.MOST_NOTES];
        Object[] arguments = Arrays.copyOf(new Object[] {notes, 0, 0, 0}, row.getParameterCount());
        Class<?>[] types = row.getParameterTypes();
        for (int i = LEADING_PARAMETERS; i < arguments.length; i++) {
            arguments[i] = parse(types[i], words[i - LEADING_PARAMETERS + 2]);
        }
        Oracle observer = new Oracle();
        Seen.observer = observer;
        try {
            row.invoke(null, arguments);
        } catch (InvocationTargetException wrapper) {
            if (wrapper.getCause() instanceof OutOfMemoryError) {
                return "";
            }
            throw wrapper;
        }
        StringBuilder line = new StringBuilder(observer.ending + " " + observer.wrote());
        for (int i = 0; i < notes.length && notes[i] != null; i++) {
            if (notes[i] instanceof String text) {
                if (text.length() > LONGEST_TEXT) {
                    return "";
                }
                line.append(" s");
                text.chars().forEach(unit -> line.append(HEX.toHexDigits((char) unit)));
            } else {
                line.append(' ').append(notes[i]);
            }
        }
        return line.toString();
    }

    private static Object parse(Class<?> type, String word) {
        if (type == String.class) {
            char[] units = new char[word.length() / 4];
            for (int i = 0; i < units.length; i++) {
                units[i] = (char) HexFormat.fromHexDigits(word, 1 + 4 * i, 5 + 4 * i);
            }
            return new String(units).intern();
        }
        long number = Long.parseLong(word);
        return switch (type.getName()) {
            case "boolean" -> (Object) (number != 0);
            case "byte" -> (Object) (byte) number;
            case "char" -> (Object) (char) number;
            case "short" -> (Object) (short) number;
            case "int" -> (Object) (int) number;
            case "float" -> (Object) Float.intBitsToFloat((int) number);
            case "double" -> (Object) Double.longBitsToDouble(number);
            default -> (Object) number;
        };
    }
}
