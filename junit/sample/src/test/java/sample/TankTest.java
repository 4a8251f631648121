package sample;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import cupper.junit.Verify;
import java.io.File;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Each name says how the test is to end; junit/test_builds.py checks that it does. */
class TankTest {
    private Tank tank;

    @BeforeEach
    void halfFill() {
        tank = new Tank();
        tank.fill(50);
    }

    @Verify
    void isProved(int more) {
        assumeTrue(more >= 0);
        tank.fill(more);
        assertTrue(tank.litres() >= 50 && tank.litres() <= 100);
    }

    @Verify(effort = 2)
    void failsOnAnException(int more) {
        tank.fill(more);
    }

    @Verify(effort = 2)
    void failsWithoutARerun() {
        assertFalse(new File("pom.xml").delete());
    }

    @Verify(effort = 0.05)
    void isUnknown(long n) {
        assumeTrue(n > 0 && n < 1 << 30);
        while (n != 1) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            assertFalse(n <= 0);
        }
    }

    @Nested
    class WithObjects {
        @Verify(effort = 2)
        void failsOnAnAssertion(Tank other, IntSupplier tap) {
            assumeTrue(tap.getAsInt() == 7 && tap.getAsInt() == 8);
            assertFalse(other.litres() == tank.litres());
        }
    }

    @Nested
    class WithAnExtension {
        @TempDir
        Path folder;

        @Verify
        void isAborted(int any) {
            assertEquals(null, folder);
        }
    }
}
