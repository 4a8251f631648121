package cupper.models;

/** Brings the JDK to the state in which every job starts. */
final class Boot {
    private static final int SYSTEM_BOOTED = 4;

    private Boot() {}

    static void run() {
        // Every string is UTF-16, so no code forks on whether symbolic characters fit Latin-1.
        Vm.setStatic("java/lang/String", "COMPACT_STRINGS", 0);
        Vm.setStatic("java/lang/System", "in", new Keyboard());
        Vm.setStatic("java/lang/System", "out", Vm.allocate("cupper/models/Console"));
        Vm.setStatic("java/lang/System", "err", Vm.allocate("cupper/models/Console"));
        Vm.setStatic("java/lang/System", "lineSeparator", "\n");
        Vm.setStatic("jdk/internal/misc/VM", "initLevel", SYSTEM_BOOTED);
        Vm.call("java/lang/System.setJavaLangAccess");
        Vm.initialise("java/lang/AssertionError");
        Vm.initialise("java/lang/RuntimeException");
    }

    /** What HotSpot writes into {@code UnsafeConstants}. */
    static void describeMachine() {
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "ADDRESS_SIZE0", 8);
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "PAGE_SIZE", 4096);
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "UNALIGNED_ACCESS", 1);
    }
}
