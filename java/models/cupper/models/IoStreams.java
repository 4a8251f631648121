package cupper.models;

import cupper.models.Disk.Place;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;

/** The natives of {@code FileInputStream}, {@code FileOutputStream} and {@code RandomAccessFile}. */
final class IoStreams {
    /** The bit of a {@code RandomAccessFile}'s mode. */
    private static final int READ_WRITE = 2;

    private IoStreams() {}

    static void open0(FileInputStream stream, String path) throws IOException {
        open(stream, path, true, false, false);
    }

    static void open0(FileOutputStream stream, String path, boolean appends) throws IOException {
        OpenFile file = open(stream, path, false, true, appends);
        if (!appends) {
            file.contents.resize(0);
        }
    }

    static void open0(RandomAccessFile stream, String path, int mode) throws IOException {
        open(stream, path, true, (mode & READ_WRITE) != 0, false);
    }

    private static OpenFile open(Closeable stream, String path, boolean reads, boolean writes, boolean appends)
            throws FileNotFoundException {
        Place place = Place.of(path);
        if (writes && place.isFree()) {
            place.node().makeFile();
        }
        if (!place.isFile()) {
            throw new FileNotFoundException(path + " (" + (place.isFolder() ? Disk.IS_A_FOLDER : place.why()) + ")");
        }
        OpenFile file = new OpenFile(place.node().contents, reads, writes, appends);
        file.owner = stream;
        Object descriptor = Vm.get(stream, "fd");
        Vm.set(descriptor, "fd", 3);
        Vm.attach(descriptor, file);
        return file;
    }

    private static OpenFile attached(Object stream) {
        OpenFile file = (OpenFile) Vm.attachment(Vm.get(stream, "fd"));
        if (file == null) {
            throw Vm.contextLoss("java.io.FileDescriptor uses the process's own streams");
        }
        return file;
    }

    private static OpenFile of(Object stream) throws IOException {
        if (Vm.getInt(Vm.get(stream, "fd"), "fd") == -1) {
            throw new IOException(Vm.perhapsInterned("Stream Closed"));
        }
        return attached(stream);
    }

    private static OpenFile writable(Object stream) throws IOException {
        if (!of(stream).writes) {
            throw new IOException(Vm.anyString());
        }
        return of(stream);
    }

    static FileChannel getChannel(Object stream) {
        Vm.set(stream, "channel", attached(stream));
        return attached(stream);
    }

    static void close0(FileDescriptor descriptor) {
        Vm.set(descriptor, "fd", -1);
    }

    static long getHandle(int descriptor) {
        return -1;
    }

    static boolean getAppend(int descriptor) {
        return false;
    }

    static void sync(FileDescriptor descriptor) throws IOException {
        if (!descriptor.valid()) {
            throw new java.io.SyncFailedException(Vm.perhapsInterned("sync failed"));
        }
    }

    static int read0(Object stream) throws IOException {
        byte[] one = new byte[1];
        return of(stream).readInto(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    static int readBytes(Object stream, byte[] into, int start, int count) throws IOException {
        checkRange(into, start, count);
        return count == 0 ? 0 : of(stream).readInto(into, start, count);
    }

    static void write(FileOutputStream stream, int value, boolean appends) throws IOException {
        write0(stream, value);
    }

    static void write0(Object stream, int value) throws IOException {
        writable(stream).writeFrom(new byte[] {(byte) value}, 0, 1);
    }

    static void writeBytes(FileOutputStream stream, byte[] from, int start, int count, boolean appends) throws IOException {
        checkRange(from, start, count);
        if (count > 0) {
            writable(stream).writeFrom(from, start, count);
        }
    }

    static void writeBytes(RandomAccessFile stream, byte[] from, int start, int count) throws IOException {
        checkRange(from, start, count);
        if (count > 0) {
            writable(stream).writeFrom(from, start, count);
        }
    }

    private static void checkRange(byte[] bytes, int start, int count) {
        if (bytes == null) {
            throw new NullPointerException();
        }
        if (start < 0 || count < 0 || count > bytes.length - start) {
            throw new IndexOutOfBoundsException();
        }
    }

    static boolean isRegularFile0(FileInputStream stream, FileDescriptor descriptor) {
        return attached(stream) != null;
    }

    static long length(Object stream) throws IOException {
        return of(stream).contents.size();
    }

    static long position(FileInputStream stream) throws IOException {
        return of(stream).position;
    }

    static long getFilePointer(RandomAccessFile stream) throws IOException {
        return of(stream).position;
    }

    static int available0(FileInputStream stream) throws IOException {
        return (int) Math.max(length(stream) - position(stream), 0);
    }

    static long skip0(FileInputStream stream, long count) throws IOException {
        seek0(stream, position(stream) + count);
        return count;
    }

    static void seek0(Object stream, long at) throws IOException {
        if (at > 1L << 40) {
            throw Vm.unsupported("a position that some file systems refuse");
        }
        OpenFile file = of(stream);
        if (at < 0) {
            throw new IOException(Vm.perhapsInterned("Invalid argument"));
        }
        file.position = at;
    }

    static void setLength(RandomAccessFile stream, long size) throws IOException {
        OpenFile file = writable(stream);
        if (size < 0) {
            throw new IOException(Vm.anyString());
        }
        file.contents.resize(size);
        file.position = Math.min(file.position, size);
    }
}
