package cupper.models;

/** A hook runs once the entry has ended, in the place of the main thread. Several would run at the same time. */
final class ShutdownHooks {
    /** Read by {@code threads.rs}. */
    private static Thread waiting;

    private static boolean hasBegun;

    private ShutdownHooks() {}

    static void add(Runtime runtime, Thread hook) {
        checkTime();
        if (hook.isAlive()) {
            throw new IllegalArgumentException(Vm.perhapsInterned("Hook already running"));
        }
        if (hook == waiting) {
            throw new IllegalArgumentException(Vm.perhapsInterned("Hook previously registered"));
        }
        if (waiting != null) {
            throw Vm.unsupported("a second thread, for a second shutdown hook");
        }
        waiting = hook;
    }

    static boolean remove(Runtime runtime, Thread hook) {
        checkTime();
        hook.getName();
        boolean isKnown = hook == waiting;
        waiting = isKnown ? null : waiting;
        return isKnown;
    }

    private static void checkTime() {
        if (hasBegun) {
            throw new IllegalStateException(Vm.perhapsInterned("Shutdown in progress"));
        }
    }

    static void run() {
        Thread hook = waiting;
        waiting = null;
        hasBegun = true;
        Threads.become(hook);
        try {
            hook.run();
        } catch (Throwable printed) {
            return;
        }
    }

    static void runAndHalt() {
        run();
        Runtime.getRuntime().halt(0);
    }
}
