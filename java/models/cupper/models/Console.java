package cupper.models;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;

/**
 * Standard output. Nothing can read it back, so printing only does what the program could notice. Its {@code getClass}
 * gives {@code PrintStream}.
 */
final class Console extends PrintStream {
    private boolean closed;

    private Console() {
        super(OutputStream.nullOutputStream());
    }

    @Override
    public void println() {}

    @Override
    public void print(boolean value) {}

    @Override
    public void println(boolean value) {}

    @Override
    public void print(char value) {}

    @Override
    public void println(char value) {}

    @Override
    public void print(int value) {}

    @Override
    public void println(int value) {}

    @Override
    public void print(long value) {}

    @Override
    public void println(long value) {}

    @Override
    public void print(float value) {}

    @Override
    public void println(float value) {}

    @Override
    public void print(double value) {}

    @Override
    public void println(double value) {}

    @Override
    public void print(String value) {}

    @Override
    public void println(String value) {}

    @Override
    public void println(Object value) {
        String.valueOf(value);
    }

    @Override
    public void print(Object value) {
        String.valueOf(value).length();
    }

    @Override
    public void print(char[] value) {
        Sink.check(0, 0, value.length);
    }

    @Override
    public void println(char[] value) {
        Sink.check(0, 0, value.length);
    }

    @Override
    public void write(int value) {}

    @Override
    public void write(byte[] bytes, int from, int count) {
        checkOpen();
        if (from < 0 || count < 0 || count > bytes.length - from) {
            throw Vm.unsupported("printing bytes beyond the ends of an array");
        }
    }

    @Override
    public PrintStream format(String format, Object... arguments) {
        return format(Locale.getDefault(Locale.Category.FORMAT), format, arguments);
    }

    /** {@code printing.rs} keeps symbolic values out of a formatter that writes here. */
    @Override
    public PrintStream format(Locale locale, String format, Object... arguments) {
        checkOpen();
        new Formatter((Appendable) this, locale).format(format, arguments);
        return this;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public boolean checkError() {
        checkOpen();
        Vm.relyOn("PrintingSucceeds");
        return false;
    }

    /** Overrides a method of newer JDKs. */
    public Charset charset() {
        return Charset.defaultCharset();
    }

    private void checkOpen() {
        if (closed) {
            throw Vm.unsupported("using standard output after closing it");
        }
    }

    static void printStackTrace(Throwable throwable, PrintStream stream) {
        if (stream instanceof Console) {
            describe(throwable, new ArrayList<>());
        } else {
            String method = "java/lang/Throwable.printStackTrace(Ljava/lang/Throwable$PrintStreamOrWriter;)V";
            Vm.call(method, throwable, wrapped(stream));
        }
    }

    private static Object wrapped(PrintStream stream) {
        Object wrapped = Vm.allocate("java/lang/Throwable$WrappedPrintStream");
        Vm.set(wrapped, "printStream", stream);
        return wrapped;
    }

    private static void describe(Throwable throwable, List<Throwable> seen) {
        throwable.toString();
        for (Throwable other : seen) {
            if (other == throwable) {
                return;
            }
        }
        seen.add(throwable);
        for (Throwable suppressed : throwable.getSuppressed()) {
            describe(suppressed, seen);
        }
        Throwable cause = throwable.getCause();
        if (cause != null) {
            describe(cause, seen);
        }
    }

    /** A {@code PrintWriter} on standard output neither buffers nor encodes, unless a subclass could tell. */
    static void wrap(PrintWriter writer, OutputStream stream, boolean flushes) {
        if (stream instanceof Console console && writer.getClass() == PrintWriter.class) {
            Vm.call("java/io/PrintWriter.<init>(Ljava/io/Writer;Z)V", writer, new Sink(console), flushes);
            Vm.set(writer, "psOut", console);
        } else {
            Vm.call("java/io/PrintWriter.<init>(Ljava/io/OutputStream;Z)V", writer, stream, flushes);
        }
    }

    private static final class Sink extends Writer {
        private final Console console;

        Sink(Console console) {
            this.console = console;
        }

        @Override
        public void write(int unit) {}

        @Override
        public void write(char[] units, int from, int count) {
            check(from, count, units.length);
        }

        @Override
        public void write(String text, int from, int count) {
            check(from, count, text.length());
        }

        private static void check(int from, int count, int length) {
            if (from < 0 || count < 0 || count > length - from) {
                throw Vm.unsupported("printing characters beyond the ends of their source");
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            console.close();
        }
    }
}
