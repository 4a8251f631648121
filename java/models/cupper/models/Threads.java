package cupper.models;

/** The main thread, which no other can wake. */
final class Threads {
    /** JVMTI's flags for alive and runnable. */
    private static final int RUNNING = 5;

    private static Thread main;
    private static long lastId;
    private static boolean permit;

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

    static void await(Object monitor, long millis) throws InterruptedException {
        if (millis >= 0) {
            checkOwner(monitor);
        }
        sleep(millis);
        if (millis == 0) {
            throw endless();
        }
    }

    static void checkOwner(Object monitor) {
        if (!Thread.holdsLock(monitor)) {
            throw new IllegalMonitorStateException(Vm.perhapsInterned("current thread is not owner"));
        }
    }

    static void park(Object unsafe, boolean absolute, long time) {
        if (!permit && !current().isInterrupted() && !absolute && time == 0) {
            throw endless();
        }
        permit = false;
    }

    static void unpark(Object unsafe, Object thread) {
        permit |= thread == main;
    }

    private static Error endless() {
        return Vm.unsupported("waiting for a second thread");
    }
}
