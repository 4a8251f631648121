package cupper.models;

/** Brings the JDK to the state in which every job starts. */
final class Boot {
    private Boot() {}

    static void run() {
        // Every string is UTF-16, so no code forks on whether symbolic characters fit Latin-1.
        Vm.setStatic("java/lang/String", "COMPACT_STRINGS", 0);
        Vm.setStatic("java/lang/System", "out", Vm.allocate("cupper/models/Console"));
        Vm.setStatic("java/lang/System", "err", Vm.allocate("cupper/models/Console"));
        Vm.initialise("java/lang/AssertionError");
        Vm.initialise("java/lang/RuntimeException");
    }
}
