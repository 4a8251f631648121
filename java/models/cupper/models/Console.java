package cupper.models;

import java.io.OutputStream;
import java.io.PrintStream;

/** Standard output. Nothing can read it back, so printing only does what the program could notice. */
final class Console extends PrintStream {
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
}
