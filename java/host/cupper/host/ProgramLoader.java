package cupper.host;

import cupper.schedule.Schedule;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Loads the program's classes, with assertions on. It sees the JDK and, of the harness, only the hooks. */
final class ProgramLoader extends ClassLoader {
    static final String NAME = "program";

    /** Null for a run without threads. */
    volatile Schedule schedule;

    private final Wire wire;
    private boolean closed;

    ProgramLoader(Wire wire) {
        super(NAME, getPlatformClassLoader());
        this.wire = wire;
        setDefaultAssertionStatus(true);
    }

    /** Leaves the wire to the host. */
    synchronized void close() {
        closed = true;
    }

    @Override
    protected synchronized Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals(Hooks.class.getName())) {
            return Hooks.class;
        } else if (schedule != null && name.equals(Schedule.class.getName())) {
            return Schedule.class;
        }
        try {
            byte[] bytes = closed ? new byte[0] : wire.findClass(name);
            if (bytes.length == 0) {
                throw new ClassNotFoundException(name);
            }
            bytes = schedule == null ? bytes : schedule.instrument(name, bytes);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException lost) {
            throw new ClassNotFoundException(name, lost);
        }
    }

    @Override
    protected URL findResource(String name) {
        try {
            Enumeration<URL> all = findResources(name);
            return all.hasMoreElements() ? all.nextElement() : null;
        } catch (IOException lost) {
            return null;
        }
    }

    @Override
    protected synchronized Enumeration<URL> findResources(String name) throws IOException {
        List<URL> found = new ArrayList<>();
        for (byte[] contents : closed ? new byte[0][] : wire.findResources(name)) {
            found.add(new URL("resource", null, -1, name, new Resource(contents)));
        }
        return Collections.enumeration(found);
    }

    private static final class Resource extends URLStreamHandler {
        private final byte[] contents;

        Resource(byte[] contents) {
            this.contents = contents;
        }

        @Override
        protected URLConnection openConnection(URL url) {
            return new URLConnection(url) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() {
                    return new ByteArrayInputStream(contents);
                }
            };
        }
    }

    /** Rewrites a JVM message that names this loader as it reads under plain {@code java}. */
    String disguise(String message) {
        String description = "'".concat(NAME).concat("' @").concat(Integer.toHexString(hashCode()));
        return message.replace(description, "'app'").replace("cupper.host.Hooks.getenv", "java.lang.System.getenv");
    }
}
