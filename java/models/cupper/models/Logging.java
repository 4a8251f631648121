package cupper.models;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.ResourceBundle;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Loggers write nothing. Each has some level, which its configuration would give it. */
public final class Logging {
    private static Map<String, Logger> named;
    private static boolean isReconfigured;

    private Logging() {}

    /** Levels count up from zero; -1 is one that is not known. */
    public static boolean isEnabled(Object logger, int level) {
        if (logger == null || level < 0 || isReconfigured) {
            return Vm.anyInt() != 0;
        }
        if (Vm.attachment(logger) == null) {
            Vm.attach(logger, new int[] {Vm.anyInt()});
        }
        return level >= ((int[]) Vm.attachment(logger))[0];
    }

    public static String name() {
        return Vm.anyString();
    }

    static Logger getLogger(String name) {
        name.length(); // The JDK dereferences it, so the exception has the JVM's message.
        named = named == null ? new HashMap<>() : named;
        Logger logger = named.get(name);
        if (logger == null) {
            logger = name.equals(Logger.GLOBAL_LOGGER_NAME) ? global() : made(name);
            named.put(name, logger);
        }
        return logger;
    }

    static Logger getGlobal() {
        return global();
    }

    private static Logger global() {
        return (Logger) Vm.getStatic("java/util/logging/Logger", "global");
    }

    static Logger getAnonymousLogger() {
        return made(null);
    }

    private static Logger made(String name) {
        Logger logger = (Logger) Vm.allocate("java/util/logging/Logger");
        Vm.call("java/util/logging/Logger.<init>(Ljava/lang/String;)V", logger, name);
        return logger;
    }

    /** Other loggers may inherit it. */
    static void setLevel(Logger logger, Level level) {
        isReconfigured = true;
        Vm.set(Vm.get(logger, "config"), "levelObject", level);
    }

    static void setUseParentHandlers(Logger logger, boolean uses) {
        Vm.set(Vm.get(logger, "config"), "useParentHandlers", uses ? 1 : 0);
    }

    static void log(Logger logger, java.util.logging.LogRecord record) {
        record.getLevel();
    }

    static boolean wouldLog(Logger logger, Level level) {
        Level own = logger.getLevel();
        if (own != null) {
            return level.intValue() >= own.intValue() && own.intValue() != Level.OFF.intValue();
        }
        return isEnabled(logger, Math.max(level.intValue(), -1));
    }

    static System.Logger ofSystem(String name) {
        Objects.requireNonNull(name);
        return new System.Logger() {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public boolean isLoggable(System.Logger.Level level) {
                int severity = Math.max(level.getSeverity(), -1);
                boolean isPrograms = Loaders.isProgram(Vm.caller()) || Vm.calledByProgram() == System.Logger.class;
                return isPrograms && isEnabled(this, severity);
            }

            @Override
            public void log(System.Logger.Level level, ResourceBundle bundle, String message, Throwable thrown) {
                Objects.requireNonNull(level);
            }

            @Override
            public void log(System.Logger.Level level, ResourceBundle bundle, String format, Object... parameters) {
                Objects.requireNonNull(level);
            }
        };
    }
}
