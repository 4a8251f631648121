package cupper.models;

import java.util.Properties;

/** System properties and environment variables. */
final class Settings {
    /** Keys and values. Those of the JVM's own properties that are not here depend on the machine. */
    private static final String[] FIXED = {
        "line.separator", "\n",
        "file.separator", "/",
        "path.separator", ":",
        "file.encoding", "UTF-8",
        "user.language", "en",
        "user.country", "US",
        "user.timezone", "UTC",
    };

    private static final String[] OF_THE_JVM = {
        "java.", "jdk.", "sun.", "os.", "user.", "native.", "stdin.", "stdout.", "stderr.",
    };

    /** The JDK reads these when it first needs them, which on a real JVM may be before the program starts. */
    private static final String[] READ_ONCE = {
        "user.language", "user.country", "user.region", "user.script", "user.variant", "user.extensions",
        "file.encoding", "java.locale.", "java.util.Arrays.", "jdk.", "sun.",
    };

    /** Made when a property is changed, or the JDK asks for them all. */
    private static Properties table;

    /** Its keys have been cleared, so the JVM's own values for them are gone. */
    private static Properties cleared;

    private Settings() {}

    static String get(String key) {
        return get(key, null);
    }

    static String get(String key, String otherwise) {
        Vm.call("java/lang/System.checkKey", key);
        String value = table == null ? fixed(key) : table.getProperty(key);
        if (isAskedByProgram()) {
            if (value != null || !World.isOpen()) {
                Vm.relyOn("DefaultProperties");
            }
            value = value == null && (cleared == null || !cleared.containsKey(key)) ? ofTheJvm(key) : value;
        } else if (value == null) {
            value = forTheJdk(key);
        }
        return value == null ? otherwise : value;
    }

    /** The JDK reads properties only to tune itself, except in {@code Integer.getInteger} and its like. */
    private static boolean isAskedByProgram() {
        Class<?> caller = Vm.caller();
        boolean isBox = caller == Integer.class || caller == Long.class || caller == Boolean.class;
        return Loaders.isProgram(caller) || isBox && Vm.calledByProgram() == caller;
    }

    static String saved(String key) {
        return key.equals("os.name") ? "Linux" : null;
    }

    /** What the JDK is told where the program may be told anything. */
    private static String forTheJdk(String key) {
        return switch (key) {
            case "java.home" -> Node.JDK;
            case "user.dir" -> Node.WORKING;
            case "os.name" -> saved(key);
            case "sun.jnu.encoding" -> "UTF-8";
            case "java.specification.version", "java.version" -> Integer.toString(Vm.release());
            default -> null;
        };
    }

    private static String fixed(String key) {
        for (int i = 0; i < FIXED.length; i += 2) {
            if (FIXED[i].equals(key)) {
                return Vm.perhapsInterned(FIXED[i + 1]);
            }
        }
        return null;
    }

    private static String ofTheJvm(String key) {
        switch (key) {
            case "java.specification.version", "java.vm.specification.version":
                return Vm.perhapsInterned(Integer.toString(Vm.release()));
            case "java.version", "java.home", "java.class.path", "java.io.tmpdir", "java.vendor", "java.vm.name":
            case "os.name", "os.arch", "os.version", "user.dir", "user.home", "user.name":
                return Vm.anyString();
            default:
                for (String prefix : OF_THE_JVM) {
                    if (key.startsWith(prefix)) {
                        return anyOrNull();
                    }
                }
                return World.isOpen() ? World.setting(World.SYSTEM_PROPERTY, key) : null;
        }
    }

    static String set(String key, String value) {
        String old = get(key);
        checkChangeable(key);
        table().setProperty(key, value);
        return old;
    }

    static String clear(String key) {
        String old = get(key);
        checkChangeable(key);
        table().remove(key);
        if (cleared == null) {
            cleared = new Properties();
        }
        cleared.put(key, key);
        return old;
    }

    private static void checkChangeable(String key) {
        for (String prefix : READ_ONCE) {
            if (key.startsWith(prefix) && isAskedByProgram()) {
                throw Vm.unsupported("changing a system property that the JDK may have read already");
            }
        }
    }

    private static Properties table() {
        if (table == null) {
            table = new Properties();
            for (int i = 0; i < FIXED.length; i += 2) {
                table.setProperty(FIXED[i], fixed(FIXED[i]));
            }
        }
        return table;
    }

    static Properties all() {
        Class<?> caller = Vm.caller();
        if (Loaders.isProgram(caller)) {
            throw Vm.contextLoss("java.lang.System.getProperties lists the settings of the machine");
        }
        // That class passes the table to atStart alone.
        return caller.getName().equals("jdk.internal.util.StaticProperty") ? null : table();
    }

    /** The accessors of those that depend on the machine have models of their own. */
    static String atStart(Properties unused, String key) {
        return atStart(unused, key, key.endsWith(".encoding") ? "UTF-8" : key.equals("java.home") ? Node.JDK : "");
    }

    static String atStart(Properties unused, String key, String otherwise) {
        String value = fixed(key);
        return value == null ? otherwise : value;
    }

    static String variable(String name) {
        name.length();
        return World.isOpen() && Loaders.isProgram(Vm.caller()) ? World.setting(World.ENVIRONMENT, name) : anyOrNull();
    }

    private static String anyOrNull() {
        return Vm.anyInt() == 0 ? null : Vm.anyString();
    }

    static Object variable() {
        throw Vm.contextLoss("java.lang.System.getenv lists the settings of the machine");
    }
}
