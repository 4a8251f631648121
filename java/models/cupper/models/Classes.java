package cupper.models;

/** Class initialisation (JVMS 5.5), once the interpreter has marked it as begun. */
final class Classes {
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

    private static native void initialiseParents(int id);

    private static native void runInitialiser(int id);

    private static native void markFailed(int id);
}
