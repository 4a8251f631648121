package cupper.models;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** The entries that a folder had when it was opened. */
final class Listing implements DirectoryStream<Path>, Iterator<Path> {
    private final Path folder;
    private final Iterator<String> names;
    private final Filter<Path> filter;
    private Path next;
    private boolean isUsed;
    private boolean isClosed;

    Listing(Path folder, Iterator<String> names, Filter<Path> filter) {
        this.folder = folder;
        this.names = names;
        this.filter = filter;
    }

    @Override
    public Iterator<Path> iterator() {
        if (isClosed || isUsed) {
            throw new IllegalStateException(isClosed ? "Directory stream is closed" : "Iterator already obtained");
        }
        isUsed = true;
        return this;
    }

    @Override
    public void close() {
        isClosed = true;
    }

    @Override
    public boolean hasNext() {
        try {
            while (next == null && !isClosed && names.hasNext()) {
                Path entry = folder.resolve(names.next());
                next = filter.accept(entry) ? entry : null;
            }
        } catch (IOException failure) {
            throw new DirectoryIteratorException(failure);
        }
        return next != null;
    }

    @Override
    public Path next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Path given = next;
        next = null;
        return given;
    }
}
