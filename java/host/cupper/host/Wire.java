package cupper.host;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * The socket to Cupper; src/jdk/child.rs has the other end.
 *
 * <p>It is standard input, in both directions, so that nothing printed can get into it.
 */
final class Wire {
    static final int FIND_CLASS = 'C';
    static final int FIND_RESOURCES = 'R';
    static final int LIST_PACKAGE = 'P';
    static final int SUCCESS = 'S';
    static final int FAILURE = 'F';
    static final int OUT_OF_MEMORY = 'M';
    static final int UNFORCED = 'U';

    final DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in)));

    byte[] readBytes() throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    String readText() throws IOException {
        return new String(readBytes(), StandardCharsets.UTF_8);
    }

    void writeBytes(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    void writeText(String text) throws IOException {
        writeBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Asks about a class or a package of the job; the caller reads the answer. */
    void ask(int question, String name) throws IOException {
        out.write(question);
        writeText(name.replace('.', '/'));
        out.flush();
    }

    /** The contents of the job's resources of that name. */
    byte[][] findResources(String name) throws IOException {
        out.write(FIND_RESOURCES);
        writeText(name);
        out.flush();
        byte[][] found = new byte[in.readInt()][];
        for (int i = 0; i < found.length; i++) {
            found[i] = readBytes();
        }
        return found;
    }

    /** The job's class file of that name; empty if it has none. */
    byte[] findClass(String name) throws IOException {
        ask(FIND_CLASS, name);
        return readBytes();
    }
}
