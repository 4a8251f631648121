package cupper.host;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;

/** A job's files as javac sees them. None is on disk, so no name can be a path or an option. */
final class JobFiles extends ForwardingJavaFileManager<JavaFileManager> {
    /** Class files by binary name. */
    final Map<String, ByteArrayOutputStream> compiled = new TreeMap<>();

    private final Wire wire;

    JobFiles(JavaFileManager platform, Wire wire) {
        super(platform);
        this.wire = wire;
    }

    static JavaFileObject source(String name, String text) {
        return new SimpleJavaFileObject(uri(name), Kind.SOURCE) {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    private static URI uri(String name) {
        try {
            return new URI("job", null, "/files/" + name, null);
        } catch (URISyntaxException impossible) {
            throw new IllegalArgumentException(name, impossible);
        }
    }

    private final class ClassFile extends SimpleJavaFileObject {
        final String binaryName;

        ClassFile(String binaryName) {
            super(uri(binaryName.replace('.', '/') + ".class"), Kind.CLASS);
            this.binaryName = binaryName;
        }

        @Override
        public String getName() {
            return binaryName.replace('.', '/') + ".class";
        }

        @Override
        public InputStream openInputStream() throws IOException {
            return new ByteArrayInputStream(wire.findClass(binaryName));
        }

        @Override
        public OutputStream openOutputStream() {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            compiled.put(binaryName, bytes);
            return bytes;
        }
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String packageName, Set<Kind> kinds, boolean recurse)
            throws IOException {
        if (location != StandardLocation.CLASS_PATH) {
            return super.list(location, packageName, kinds, recurse);
        }
        List<JavaFileObject> classes = new ArrayList<>();
        if (kinds.contains(Kind.CLASS)) {
            wire.ask(Wire.LIST_PACKAGE, packageName);
            for (int left = wire.in.readInt(); left > 0; left--) {
                classes.add(new ClassFile(wire.readText().replace('/', '.')));
            }
        }
        return classes;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
        return file instanceof ClassFile known ? known.binaryName : super.inferBinaryName(location, file);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String className, Kind kind, FileObject sibling) {
        return new ClassFile(className);
    }
}
