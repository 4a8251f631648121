package cupper.host;

import java.io.IOException;

/** Loads the program's classes, with assertions on. It sees the JDK and, of the harness, only {@link Hooks}. */
final class ProgramLoader extends ClassLoader {
    static final String NAME = "program";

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
        }
        try {
            byte[] bytes = closed ? new byte[0] : wire.findClass(name);
            if (bytes.length == 0) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException lost) {
            throw new ClassNotFoundException(name, lost);
        }
    }

    /** Rewrites a JVM message that names this loader as it reads under plain {@code java}. */
    String disguise(String message) {
        String description = "'".concat(NAME).concat("' @").concat(Integer.toHexString(hashCode()));
        return message.replace(description, "'app'");
    }
}
