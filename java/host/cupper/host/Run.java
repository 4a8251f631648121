package cupper.host;

import cupper.schedule.Schedule;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** One run of a program on given inputs. Its first ending counts. */
final class Run implements Runnable, Thread.UncaughtExceptionHandler {
    /** Endless recursion overflows this soon. */
    private static final long SMALL_STACK_BYTES = 8L << 20;
    /** A run that is seen so often in the awaited method, with this time in between, is still there. */
    private static final int SIGHTINGS = 4;
    private static final long PAUSE_MILLIS = 50;
    private static final long UNWINDING_MILLIS = 5_000;

    static volatile Run current;

    /** Unwinds a program whose run has ended. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1L;

        Stop() {
            super(null, null, false, false);
        }
    }

    final ArrayDeque<Object> nondet = new ArrayDeque<>();
    final ArrayDeque<Object> clock = new ArrayDeque<>();
    final ArrayDeque<Object> random = new ArrayDeque<>();
    final Map<String, String> environment = new HashMap<>();

    private final ProgramLoader loader;
    private final String className;
    private final String methodName;
    /** The method of {@code cupper.Tests} that runs the entry, or empty if that is no test. */
    private final String runner;
    /** The property is valid-assert. */
    private final boolean assertions;
    private final boolean shutsDown;
    /** Whether a runtime exception that leaves any thread breaks the property. */
    private final boolean watchesThreads;
    /** For a run that should never end, the class and the method that it should stay in; otherwise empty. */
    private final String awaited;
    /** Null for a run without threads. */
    private final Schedule schedule;
    private volatile Thread thread;
    private Ending ending;

    Run(ProgramLoader loader, Wire wire) throws IOException {
        this.loader = loader;
        className = wire.readText();
        methodName = wire.readText();
        runner = wire.readText();
        assertions = wire.in.readBoolean();
        shutsDown = wire.in.readBoolean();
        watchesThreads = wire.in.readBoolean();
        awaited = wire.readText();
        List<String> gates = new ArrayList<>();
        for (int left = wire.in.readInt(); left > 0; left--) {
            gates.add(wire.readText());
        }
        schedule = gates.isEmpty() ? null : new Schedule(gates);
        loader.schedule = schedule;
    }

    /** Starts the entry's thread, and returns once the run has an ending. */
    Ending start(long stackBytes) throws InterruptedException {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        // The program may count the threads of its group.
        group = schedule == null ? group : new ThreadGroup(group.getParent(), new String("main"));
        // The JVM's own main thread does not have the literal for its name.
        thread = new Thread(group, this, new String("main"), awaited.isEmpty() ? stackBytes : SMALL_STACK_BYTES);
        thread.setContextClassLoader(loader);
        if (schedule == null) {
            thread.start();
            watchForLoop();
            return awaitEnding();
        }
        Thread.setDefaultUncaughtExceptionHandler(this);
        Schedule.Result result = schedule.follow(thread);
        if (result == Schedule.Result.FOLLOWED) {
            awaitUnwinding();
            end(Ending.diverged("the program kept to the schedule and did not fail"));
        }
        end(result == Schedule.Result.LOST ? Ending.unforced() : Ending.deadlocked());
        return awaitEnding();
    }

    /** The schedule stops where the failure is thrown, which is before that has left its thread. */
    private synchronized void awaitUnwinding() throws InterruptedException {
        if (ending == null && schedule.thrown() != null) {
            wait(UNWINDING_MILLIS);
        }
    }

    private void watchForLoop() throws InterruptedException {
        for (int sightings = 0; !awaited.isEmpty() && !awaitThread(PAUSE_MILLIS);) {
            boolean isThere = false;
            for (StackTraceElement frame : thread.getStackTrace()) {
                isThere |= awaited.equals(frame.getClassName().concat(".").concat(frame.getMethodName()));
            }
            sightings += isThere ? 1 : 0;
            if (sightings == SIGHTINGS) {
                end(Ending.endless());
                return;
            }
        }
    }

    /** Whether the entry's thread has ended within this time. */
    boolean awaitThread(long millis) throws InterruptedException {
        thread.join(schedule == null ? millis : 1);
        return !thread.isAlive();
    }

    @Override
    public void uncaughtException(Thread other, Throwable thrown) {
        if (watchesThreads && thrown instanceof RuntimeException && schedule.isInLastTurn()) {
            end(Ending.failed(thrown, thrown.getStackTrace(), loader));
        }
    }

    /** With a schedule, other threads may go on after the entry, and only its last turn fails. */
    private void endEntry(Ending candidate) {
        if (schedule == null || candidate.exception() != null && schedule.isInLastTurn()) {
            end(candidate);
        }
    }

    @Override
    public void run() {
        try {
            if (runner.isEmpty()) {
                invoke(Class.forName(className, true, loader));
            } else {
                Method method = loader.loadClass("cupper.Tests").getMethod(runner, Class.class, String.class);
                method.invoke(null, loader.loadClass(className), methodName);
            }
            shutDown();
            endEntry(Ending.diverged("the program returned normally"));
        } catch (InvocationTargetException wrapper) {
            Throwable thrown = wrapper.getCause();
            // An AssertionError gets this far if the JDK threw it for the program, as orElseThrow does.
            boolean breaks = assertions ? thrown instanceof AssertionError : thrown instanceof RuntimeException;
            if (!awaited.isEmpty()) {
                breaks = thrown instanceof StackOverflowError || thrown.getClass().getName().startsWith("cupper.Versions");
            }
            if (!runner.isEmpty() || breaks) {
                endEntry(Ending.failed(thrown, thrown.getStackTrace(), loader));
            } else {
                shutDown();
                endEntry(Ending.threw(thrown));
            }
        } catch (Throwable thrown) {
            endEntry(Ending.threw(thrown));
        } finally {
            // The program's own getMessage or getStackTrace may have thrown.
            endEntry(Ending.diverged("the program's exception cannot be described"));
        }
    }

    private void shutDown() {
        if (shutsDown && assertions) {
            System.exit(0);
        }
    }

    private void invoke(Class<?> type) throws ReflectiveOperationException {
        Method method = methodName.equals("main") ? find(type, String[].class) : null;
        Object[] arguments = {new String[0]};
        if (method == null) {
            method = find(type);
            arguments = new Object[0];
        }
        if (method == null) {
            throw new NoSuchMethodException(methodName);
        }
        Object receiver = null;
        if (!Modifier.isStatic(method.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        method.setAccessible(true);
        method.invoke(receiver, arguments);
    }

    private Method find(Class<?> type, Class<?>... parameters) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            try {
                return owner.getDeclaredMethod(methodName, parameters);
            } catch (NoSuchMethodException absent) {
                continue;
            }
        }
        try {
            return type.getMethod(methodName, parameters);
        } catch (NoSuchMethodException absent) {
            return null;
        }
    }

    /** The program is throwing {@code error}, from the method that called the hook. */
    void assertionFailed(AssertionError error) {
        end(Ending.failed(error, new Throwable().getStackTrace(), loader));
        // The JVM halts once its hooks have ended, so this one waits for the ending to be sent.
        while (shutsDown && Thread.currentThread() != thread) {
            LockSupport.park();
        }
    }

    /** The next input in {@code queue}, or {@code zero} once they have run out. */
    synchronized Object next(ArrayDeque<Object> queue, Object zero) {
        if (ending != null) {
            throw new Stop();
        }
        Object value = queue.isEmpty() ? zero : queue.remove();
        if (value.getClass() != zero.getClass()) {
            end(Ending.diverged("the program read an input of another type than the interpreter did"));
            throw new Stop();
        }
        return value;
    }

    synchronized void end(Ending candidate) {
        if (ending == null) {
            ending = candidate;
            if (schedule != null) {
                schedule.stop(null);
            }
            notifyAll();
        }
    }

    private synchronized Ending awaitEnding() throws InterruptedException {
        while (ending == null) {
            wait();
        }
        return ending;
    }
}
