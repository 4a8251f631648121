package cupper.models;

/** Class initialisation (JVMS 5.5), once the interpreter has marked it as begun. */
final class Classes {
    /** Why a class cannot be used. */
    private record Failure(int id, Error cause, Failure earlier) {}

    private static Failure failures;

    private Classes() {}

    static void initialise(int id) {
        try {
            initialiseParents(id);
            runInitialiser(id);
        } catch (Error error) {
            markFailed(id);
            throw error;
        } catch (Throwable other) {
            markFailed(id);
            throw new ExceptionInInitializerError(other);
        }
    }

    /** For a later use of a class that failed. */
    static void refuse(int id) {
        Error error = new NoClassDefFoundError("Could not initialize class ".concat(name(id)));
        error.initCause(cause(id));
        throw error;
    }

    /** HotSpot keeps one error that describes the failure. The first updates of JDK 17 do not. */
    private static Error cause(int id) {
        for (Failure failure = failures; failure != null; failure = failure.earlier) {
            if (failure.id == id) {
                return failure.cause;
            }
        }
        Error cause = new ExceptionInInitializerError(Vm.anyString());
        failures = new Failure(id, Vm.release() == 17 ? Vm.either(cause, null) : cause, failures);
        return failures.cause;
    }

    private static native String name(int id);

    private static native void initialiseParents(int id);

    private static native void runInitialiser(int id);

    private static native void markFailed(int id);
}
