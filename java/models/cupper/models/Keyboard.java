package cupper.models;

import java.io.InputStream;

/** What the buffer of standard input reads from. It is empty, as it is in a replay. */
final class Keyboard extends InputStream {
    @Override
    public int read() {
        return available() - 1;
    }

    @Override
    public int available() {
        Vm.relyOn("EmptyStandardInput");
        return 0;
    }

    /** A file can be skipped past its end, and a pipe not at all. */
    @Override
    public long skip(long count) {
        throw Vm.unsupported("skipping standard input");
    }
}
