package cupper.models;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** A file with a position: the channel of {@code java.nio}, and what a descriptor of {@code java.io} stands for. */
final class OpenFile extends FileChannel {
    /** Null for a folder, which can be opened but not read. */
    final Contents contents;

    final boolean reads;
    final boolean writes;
    private final boolean appends;
    long position;
    /** What is closed with it. */
    Closeable owner;

    OpenFile(Contents contents, boolean reads, boolean writes, boolean appends) {
        this.contents = contents;
        this.reads = reads;
        this.writes = writes;
        this.appends = appends;
    }

    /** How many of {@code wanted} bytes there are, or -1 at the end. */
    private int readable(long at, int wanted) throws IOException {
        if (contents == null) {
            throw new IOException(Disk.IS_A_FOLDER);
        }
        return wanted == 0 ? 0 : at >= contents.size() ? -1 : (int) Math.min(wanted, contents.size() - at);
    }

    int readInto(byte[] into, int start, int wanted) throws IOException {
        int count = readable(position, wanted);
        if (count > 0) {
            System.arraycopy(contents.bytes(), (int) position, into, start, count);
            position += count;
        }
        return count;
    }

    void writeFrom(byte[] from, int start, int count) {
        position = appends ? contents.size() : position;
        contents.write(position, from, start, count);
        position += count;
    }

    private void check(boolean isReading, boolean isWriting) throws IOException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
        if (isReading && !reads) {
            throw new NonReadableChannelException();
        }
        if (isWriting && !writes) {
            throw new NonWritableChannelException();
        }
    }

    private static void checkPosition(long at) {
        if (at < 0) {
            throw new IllegalArgumentException(Vm.either(null, Vm.anyString()));
        }
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = read(into, position);
        position += Math.max(count, 0);
        return count;
    }

    @Override
    public int read(ByteBuffer into, long at) throws IOException {
        checkPosition(at);
        check(true, false);
        if (into.isReadOnly()) {
            throw new IllegalArgumentException("Read-only buffer");
        }
        int count = readable(at, into.remaining());
        if (count > 0) {
            into.put(contents.bytes(), (int) at, count);
        }
        return count;
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        check(false, true);
        byte[] bytes = new byte[from.remaining()];
        from.get(bytes);
        writeFrom(bytes, 0, bytes.length);
        return bytes.length;
    }

    @Override
    public int write(ByteBuffer from, long at) throws IOException {
        checkPosition(at);
        long kept = position;
        try {
            position = at;
            return write(from);
        } finally {
            position = kept;
        }
    }

    @Override
    public long position() throws IOException {
        check(false, false);
        return appends ? size() : position;
    }

    @Override
    public FileChannel position(long at) throws IOException {
        check(false, false);
        checkPosition(at);
        position = at;
        return this;
    }

    @Override
    public long size() throws IOException {
        check(false, false);
        return contents == null ? 4096 : contents.size();
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        check(false, false);
        checkPosition(size);
        check(false, true);
        if (size < contents.size()) {
            contents.resize(size);
        }
        position = Math.min(position, size);
        return this;
    }

    @Override
    public void force(boolean metadata) throws IOException {
        check(false, false);
    }

    @Override
    protected void implCloseChannel() throws IOException {
        if (owner != null) {
            owner.close();
        }
    }

    private static Error unmodelled() {
        return Vm.contextLoss("java.nio.channels.FileChannel uses locks, mapping or bulk transfers");
    }

    @Override
    public long read(ByteBuffer[] into, int start, int count) {
        throw unmodelled();
    }

    @Override
    public long write(ByteBuffer[] from, int start, int count) {
        throw unmodelled();
    }

    @Override
    public long transferTo(long at, long count, WritableByteChannel target) {
        throw unmodelled();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long at, long count) {
        throw unmodelled();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long at, long size) {
        throw unmodelled();
    }

    @Override
    public FileLock lock(long at, long size, boolean shared) {
        throw unmodelled();
    }

    @Override
    public FileLock tryLock(long at, long size, boolean shared) {
        throw unmodelled();
    }
}
