package cupper.junit;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The {@code cupper} binary. */
final class Cupper {
    private final String binary;

    Cupper(String binary) {
        this.binary = binary;
    }

    /** The job's line of JSON. */
    Json verify(Harness harness, Verify settings) throws IOException, InterruptedException, URISyntaxException {
        try (Scratch scratch = new Scratch()) {
            Path source = Files.writeString(scratch.resolve(harness.simpleName + ".java"), harness.source());
            List<String> command = new ArrayList<>(List.of(binary, "verify", source.toString()));
            for (Path entry : classPath(harness.testClass())) {
                command.add("--classpath=" + entry);
            }
            command.add("--entry=" + harness.name() + "." + Harness.METHOD);
            command.addAll(List.of("--property=no-runtime-exception", "--format=json"));
            command.add("--effort=" + settings.effort());
            // The effort ends the job. The time only guards against a machine that has stalled.
            command.add("--timeout=" + (60 + 20 * settings.effort()));
            command.add("--jdk=" + System.getProperty("java.home"));
            if (settings.nullable()) {
                command.add("--nullable");
            }
            Path output = scratch.resolve("output");
            Path errors = scratch.resolve("errors");
            run(new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile()));
            if (Files.size(output) == 0) {
                throw new IllegalStateException("Cupper cannot check this test: " + Files.readString(errors).strip());
            }
            return Json.parse(Files.readString(output));
        }
    }

    private void run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process;
        try {
            process = command.start();
        } catch (IOException cause) {
            String advice = "; put cupper on the PATH, or name it with the system property cupper.path";
            throw new IOException("cannot start " + binary + advice, cause);
        }
        try {
            process.waitFor();
        } finally {
            process.destroy();
        }
    }

    /** The folders and jars that a test's classes come from. */
    static Set<Path> classPath(Class<?> test) throws URISyntaxException {
        Set<Path> entries = new LinkedHashSet<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            entries.add(Path.of(entry));
        }
        for (ClassLoader loader = test.getClassLoader(); loader != null; loader = loader.getParent()) {
            for (URL url : loader instanceof URLClassLoader urls ? urls.getURLs() : new URL[0]) {
                if (url.getProtocol().equals("file")) {
                    entries.add(Path.of(url.toURI()));
                }
            }
        }
        entries.removeIf(entry -> entry.toString().isEmpty() || !Files.exists(entry));
        return entries;
    }
}
