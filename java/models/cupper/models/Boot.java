package cupper.models;

import java.io.BufferedInputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Locale;
import java.util.Scanner;
import java.util.regex.Pattern;

/** Brings the JDK to the states in which jobs start; {@code boot.rs} picks the parts. */
final class Boot {
    private static final int SYSTEM_BOOTED = 4;

    private Boot() {}

    static void run() {
        // Every string is UTF-16, so no code forks on whether symbolic characters fit Latin-1.
        Vm.setStatic("java/lang/String", "COMPACT_STRINGS", 0);
        Vm.setStatic("java/lang/System", "in", new BufferedInputStream(new Keyboard()));
        Vm.setStatic("java/lang/System", "out", Vm.allocate("cupper/models/Console"));
        Vm.setStatic("java/lang/System", "err", Vm.allocate("cupper/models/Console"));
        Vm.setStatic("java/lang/System", "lineSeparator", Vm.perhapsInterned("\n"));
        Vm.setStatic("jdk/internal/misc/VM", "initLevel", SYSTEM_BOOTED);
        Vm.call("java/lang/System.setJavaLangAccess");
        Vm.initialise("java/lang/AssertionError");
        Vm.initialise("java/lang/RuntimeException");
    }

    static void collections() {
        new HashSet<>(new ArrayList<>(new HashSet<>())).add(1);
        Vm.initialise("java/util/Arrays");
        Vm.initialise("jdk/internal/util/ArraysSupport");
        Vm.initialise("jdk/internal/util/Preconditions");
    }

    static void formatting() {
        String.format(Locale.US, "%5d %.2f %s%n", 1, 0.1, 'c');
    }

    static void patterns() {
        Pattern.compile("\\s*[a-z]\\d+.").matcher(" a1b").replaceAll("");
    }

    static void scanning() {
        new Scanner("1 a").nextInt();
    }

    static void paths() {
        java.nio.file.Path.of("a").resolve("b").toString();
        Vm.initialise("java/nio/file/Files");
        Vm.initialise("java/nio/file/StandardOpenOption");
    }

    /** What HotSpot writes into {@code UnsafeConstants}. */
    static void describeMachine() {
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "ADDRESS_SIZE0", 8);
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "PAGE_SIZE", 4096);
        Vm.setStatic("jdk/internal/misc/UnsafeConstants", "UNALIGNED_ACCESS", 1);
    }
}
