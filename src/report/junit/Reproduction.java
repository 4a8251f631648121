package cupper.schedule;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs a test's calls on a fresh copy of the program's classes, on a forced {@link Schedule}. Written by Cupper. */
public final class Reproduction extends ClassLoader {
    private final Schedule schedule;

    private Reproduction(ClassLoader parent, Schedule schedule) {
        super(parent);
        this.schedule = schedule;
        setDefaultAssertionStatus(true);
    }

    /**
     * The class of what the run throws, "Deadlock", or words that say why it does neither. The threads of the run are
     * left where they are.
     *
     * @param type a class that is local to a test, with a method {@code run} that uses nothing of the test's own
     */
    public static synchronized String failureOf(Class<?> type, String... lines) throws Exception {
        Schedule schedule = new Schedule(Arrays.asList(lines));
        Reproduction loader = new Reproduction(type.getClassLoader(), schedule);
        Constructor<?> constructor = loader.loadClass(type.getName()).getDeclaredConstructors()[0];
        Method calls = constructor.getDeclaringClass().getDeclaredMethod("run");
        AccessibleObject.setAccessible(new AccessibleObject[] {constructor, calls}, true);
        Constructor<?> outer = constructor.getDeclaringClass().getEnclosingClass().getDeclaredConstructor();
        outer.setAccessible(true);
        Object receiver = constructor.newInstance(outer.newInstance());
        Thread.UncaughtExceptionHandler earlier = Thread.getDefaultUncaughtExceptionHandler();
        Thread.UncaughtExceptionHandler handler = (thread, thrown) -> {
            if (schedule.isInLastTurn()) {
                schedule.stop(thrown);
            }
        };
        Thread first = new Thread(new ThreadGroup("main"), () -> {
            try {
                calls.invoke(receiver);
            } catch (InvocationTargetException wrapper) {
                handler.uncaughtException(Thread.currentThread(), wrapper.getCause());
            } catch (IllegalAccessException impossible) {
                schedule.stop(impossible);
            }
        }, "main");
        first.setDaemon(true);
        first.setContextClassLoader(loader);
        Thread.setDefaultUncaughtExceptionHandler(handler);
        try {
            Schedule.Result result = schedule.follow(first);
            if (schedule.thrown() != null) {
                return schedule.thrown().getClass().getName();
            } else if (result == Schedule.Result.LOST) {
                return "nothing, since the code no longer fits the schedule";
            }
            return result == Schedule.Result.DEADLOCKED ? "Deadlock" : "nothing";
        } finally {
            Thread.setDefaultUncaughtExceptionHandler(earlier);
        }
    }

    /** The JDK and this package are shared with the test. */
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        Class<?> known = findLoadedClass(name);
        if (known != null) {
            return known;
        } else if (name.startsWith("cupper.schedule.") || getSystemClassLoader().getParent().getResource(path) != null) {
            return super.loadClass(name, resolve);
        }
        try (InputStream in = getParent().getResourceAsStream(path)) {
            if (in == null) {
                return super.loadClass(name, resolve);
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                bytes.write(buffer, 0, count);
            }
            byte[] gated = schedule.instrument(name, bytes.toByteArray());
            return defineClass(name, gated, 0, gated.length);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }
}
