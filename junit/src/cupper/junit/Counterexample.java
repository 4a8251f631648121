package cupper.junit;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/** A finding of Cupper's on a harness: the Java that makes the arguments on which a test fails. */
final class Counterexample {
    private final Harness harness;
    private final Json finding;

    Counterexample(Harness harness, Json finding) {
        this.harness = harness;
        this.finding = finding;
    }

    /** If so, running it could change or delete the user's own. */
    boolean usesFiles() {
        return finding.get("uses_files").isTrue();
    }

    boolean needsMoreThanArguments() {
        return !otherInputs().isEmpty();
    }

    /** Such as the clock's readings. */
    private List<Json> otherInputs() {
        List<Json> inputs = finding.get("inputs").items();
        return inputs.stream().filter(input -> !input.get("source").text().equals("parameter")).toList();
    }

    String describe() {
        StringBuilder text = new StringBuilder("Cupper found a counterexample:");
        String entry = harness.name() + "." + Harness.METHOD;
        for (Json step : finding.get("steps").items()) {
            text.append("\n    ").append(step.text().replace(entry, harness.test.getName()));
        }
        for (Json input : otherInputs()) {
            text.append("\n    with ").append(input.get("name").text()).append(" = ").append(input.get("java").text());
        }
        return finding.get("message").isNull() ? text.toString() : text + "\n" + finding.get("message").text();
    }

    /** Compiles and runs the calls that make them, in the test's own package and class loader. */
    Object[] arguments() throws IOException, ReflectiveOperationException, URISyntaxException {
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(harness.testClass(), MethodHandles.lookup());
        try (Scratch scratch = new Scratch()) {
            compile(scratch);
            // A class is verified as it is defined, which may load those that are nested in it.
            for (Path path : scratch.paths()) {
                if (path.toString().endsWith(".class")) {
                    lookup.defineClass(Files.readAllBytes(path));
                }
            }
        }
        return (Object[]) lookup.findClass(harness.name()).getMethod("run").invoke(null);
    }

    private void compile(Scratch scratch) throws IOException, URISyntaxException {
        Path source = scratch.resolve(harness.simpleName + ".java");
        Files.writeString(source, harness.sourceOfArguments(finding.get("call").text()));
        List<String> entries = Cupper.classPath(harness.testClass()).stream().map(Path::toString).toList();
        String[] options = {
            "-proc:none", "-implicit:none", "-encoding", "UTF-8", "-cp", String.join(File.pathSeparator, entries),
            "-d", scratch.folder.toString(), source.toString()
        };
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        if (javac == null || javac.run(null, errors, errors, options) != 0) {
            throw new IllegalStateException(describe() + "\nIt cannot be compiled in this JVM. " + errors);
        }
    }
}
