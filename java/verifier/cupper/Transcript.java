package cupper;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Locale;

/** Standard output or error, which gives what is printed to the running version as text. */
final class Transcript extends PrintStream {
    private final boolean isError;

    private Transcript(boolean isError) {
        super(OutputStream.nullOutputStream());
        this.isError = isError;
    }

    static void install() {
        System.setOut(new Transcript(false));
        System.setErr(new Transcript(true));
    }

    @Override
    public void print(String text) {
        Versions.print(isError, text == null ? "null" : text);
    }

    @Override
    public void write(int unit) {
        if ((byte) unit < 0) {
            throw Arbitrary.unsupported("comparing printed bytes that are no ASCII");
        }
        print((char) (byte) unit);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int i = 0; i < length; i++) {
            write(bytes[offset + i]);
        }
    }

    @Override
    public PrintStream format(String format, Object... arguments) {
        return append(String.format(format, arguments));
    }

    @Override
    public PrintStream format(Locale locale, String format, Object... arguments) {
        return append(String.format(locale, format, arguments));
    }

    @Override
    public void println() {
        print("\n");
    }

    @Override
    public void println(String text) {
        print(text);
        println();
    }

    @Override
    public void print(boolean value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(char value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(int value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(long value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(float value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(double value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(char[] value) {
        print(String.valueOf(value));
    }

    @Override
    public void print(Object value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(boolean value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(char value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(int value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(long value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(float value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(double value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(char[] value) {
        println(String.valueOf(value));
    }

    @Override
    public void println(Object value) {
        println(String.valueOf(value));
    }
}
