package cupper.junit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A temporary folder, which is deleted when it is closed. */
final class Scratch implements AutoCloseable {
    final Path folder;

    Scratch() throws IOException {
        folder = Files.createTempDirectory("cupper");
    }

    Path resolve(String name) {
        return folder.resolve(name);
    }

    /** All that it holds and then itself, the longest paths first. */
    List<Path> paths() throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.sorted(Comparator.comparing(path -> -path.toString().length())).toList();
        }
    }

    @Override
    public void close() throws IOException {
        for (Path path : paths()) {
            Files.delete(path);
        }
    }
}
