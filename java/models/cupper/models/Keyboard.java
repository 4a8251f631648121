package cupper.models;

import java.io.IOException;
import java.io.InputStream;

/** Standard input, which is empty, as it is in a replay. */
final class Keyboard extends InputStream {
    private boolean closed;

    @Override
    public int read() throws IOException {
        return available() - 1;
    }

    @Override
    public int available() throws IOException {
        if (closed) {
            throw new IOException("Stream closed");
        }
        Vm.relyOn("EmptyStandardInput");
        return 0;
    }

    @Override
    public boolean markSupported() {
        return true;
    }

    @Override
    public void reset() {
        throw Vm.unsupported("resetting standard input");
    }

    @Override
    public void close() {
        closed = true;
    }
}
