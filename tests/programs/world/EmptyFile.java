// no-runtime-exception: violation IndexOutOfBoundsException
// entry: EmptyFile.header
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public class EmptyFile {
    public static String header() throws IOException { return Files.readAllLines(Path.of("data/orders.csv")).get(0); }
}
