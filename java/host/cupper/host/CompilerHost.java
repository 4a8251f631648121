package cupper.host;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles one job after another with a warm javac. */
public final class CompilerHost {
    private static final List<String> OPTIONS =
            List.of("-g", "-proc:none", "-implicit:none", "-Xlint:none", "-nowarn", "-Xmaxerrs", "20");
    /** The most characters of a line that a message shows. */
    private static final int WIDTH = 400;

    /** Sources that cannot be compiled; the message is for the user. */
    private static final class Rejected extends Exception {
        private static final long serialVersionUID = 1L;

        Rejected(String message) {
            super(message);
        }
    }

    private record Upload(String name, byte[] bytes) {}

    private final Wire wire = new Wire();
    private final JavaCompiler javac;
    private final StandardJavaFileManager platform;

    private CompilerHost(JavaCompiler javac) throws IOException {
        this.javac = javac;
        platform = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        platform.setLocation(StandardLocation.CLASS_PATH, List.of());
    }

    public static void main(String[] args) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            System.err.println("this Java runtime has no compiler; install a full JDK, or verify class files");
            return;
        }
        CompilerHost host = new CompilerHost(javac);
        while (true) {
            host.serve();
        }
    }

    private void serve() throws IOException {
        String encoding = wire.readText();
        List<Upload> uploads = new ArrayList<>();
        for (int left = wire.in.readInt(); left > 0; left--) {
            uploads.add(new Upload(wire.readText(), wire.readBytes()));
        }
        try {
            Map<String, ByteArrayOutputStream> classes = compile(uploads, charset(encoding));
            wire.out.write(Wire.SUCCESS);
            wire.out.writeInt(classes.size());
            for (Map.Entry<String, ByteArrayOutputStream> compiled : classes.entrySet()) {
                wire.writeText(compiled.getKey().replace('.', '/') + ".class");
                wire.writeBytes(compiled.getValue().toByteArray());
            }
        } catch (Rejected rejected) {
            wire.out.write(Wire.FAILURE);
            wire.writeText(rejected.getMessage());
        }
        wire.out.flush();
    }

    private Map<String, ByteArrayOutputStream> compile(List<Upload> uploads, Charset charset) throws Rejected {
        List<JavaFileObject> sources = new ArrayList<>();
        for (Upload upload : uploads) {
            sources.add(JobFiles.source(upload.name(), decode(upload, charset)));
        }
        JobFiles files = new JobFiles(platform, wire);
        StringWriter messages = new StringWriter();
        if (!javac.getTask(messages, files, null, OPTIONS, null, sources).call()) {
            throw new Rejected(narrowed(messages.toString().strip()));
        }
        return files.compiled;
    }

    /** Javac quotes a whole source line, however long. This keeps the part around the caret below it. */
    private static String narrowed(String messages) {
        String[] lines = messages.split("\n");
        for (int i = 0; i < lines.length; i++) {
            if (lines[i].length() <= WIDTH) {
                continue;
            }
            boolean hasCaret = i + 1 < lines.length && lines[i + 1].strip().equals("^");
            int caret = hasCaret ? lines[i + 1].indexOf('^') : 0;
            int start = Math.max(0, Math.min(caret - WIDTH / 2, lines[i].length() - WIDTH));
            String before = start > 0 ? "..." : "";
            String after = start + WIDTH < lines[i].length() ? "..." : "";
            lines[i] = before + lines[i].substring(start, start + WIDTH) + after;
            if (hasCaret) {
                lines[++i] = " ".repeat(before.length() + Math.min(caret - start, WIDTH)) + "^";
            }
        }
        return String.join("\n", lines);
    }

    private static Charset charset(String encoding) throws Rejected {
        try {
            return Charset.forName(encoding);
        } catch (IllegalArgumentException unknown) {
            throw new Rejected("the JDK has no encoding called " + encoding);
        }
    }

    private static String decode(Upload upload, Charset charset) throws Rejected {
        ByteBuffer bytes = ByteBuffer.wrap(upload.bytes());
        try {
            String text = charset.newDecoder().decode(bytes).toString();
            // Editors write a byte order mark, which javac takes for an illegal character.
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException malformed) {
            long line = new String(upload.bytes(), 0, bytes.position(), charset).chars().filter(c -> c == '\n').count();
            throw new Rejected(upload.name() + ":" + (line + 1) + ": error: the file is not " + charset
                    + "; name its encoding with --encoding");
        }
    }
}
