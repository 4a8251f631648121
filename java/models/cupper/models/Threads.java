package cupper.models;

/** The object of the main thread, and the body of each other one. */
final class Threads {
    /** JVMTI's flags for alive and runnable. */
    private static final int RUNNING = 5;

    private static Thread main;
    private static long lastId;

    private Threads() {}

    /** Made as HotSpot makes it: it is current while its constructor runs. */
    static Thread current() {
        if (main == null) {
            ThreadGroup system = (ThreadGroup) Vm.allocate("java/lang/ThreadGroup");
            Vm.call("java/lang/ThreadGroup.<init>()V", system);
            main = (Thread) Vm.allocate("java/lang/Thread");
            boolean hasHolder = Vm.release() >= 19;
            if (!hasHolder) {
                Vm.set(main, "priority", Thread.NORM_PRIORITY);
            }
            String constructor = "java/lang/Thread.<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
            ThreadGroup group = new ThreadGroup(system, Vm.perhapsInterned("main"));
            Vm.call(constructor, main, group, Vm.perhapsInterned("main"));
            Vm.set(hasHolder ? Vm.get(main, "holder") : main, "threadStatus", RUNNING);
            Vm.set(main, "eetop", 1L);
            Vm.set(main, "contextClassLoader", Loaders.application());
        }
        return main;
    }

    /** For a thread that runs after the main one has ended. */
    static void become(Thread thread) {
        main = thread;
    }

    static long nextId() {
        return ++lastId;
    }

    static void sleep(long time) throws InterruptedException {
        if (time < 0) {
            throw new IllegalArgumentException(Vm.perhapsInterned("timeout value is negative"));
        }
        if (main != null && Thread.interrupted()) {
            throw new InterruptedException(Vm.either(null, Vm.anyString()));
        }
    }

    /** All that a started thread does. */
    static void run(Thread thread) {
        try {
            thread.run();
        } catch (Throwable thrown) {
            uncaught(thrown);
            handle(thread, thrown);
        }
        Vm.call("java/lang/Thread.exit", thread);
    }

    private static void handle(Thread thread, Throwable thrown) {
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        } catch (Throwable ignored) {
            return;
        }
    }

    /** Ends the path if the throwable breaks the property. */
    private static native void uncaught(Throwable thrown);
}
