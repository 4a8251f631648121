import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Runs javac for each line of a file: an output folder and then javac's arguments, with tabs between them. */
class CompileAll {
    public static void main(String[] args) throws Exception {
        boolean failed = false;
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            List<String> words = new ArrayList<>(List.of(line.split("\t")));
            Path folder = Path.of(words.remove(0));
            // The folder appears only when it is complete.
            Path partial = Files.createDirectories(Path.of(folder + ".partial"));
            words.addAll(0, List.of("-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", partial.toString()));
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, words.toArray(String[]::new)) == 0) {
                Files.move(partial, folder);
            } else {
                failed = true;
            }
        }
        System.exit(failed ? 1 : 0);
    }
}
