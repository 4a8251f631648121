package cupper.host;

import java.security.SecureRandom;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.Objects;
import java.util.Random;

/** What a replayed program calls in place of its sources of input; src/jdk/instrument.rs redirects the calls. */
public final class Hooks {
    private Hooks() {}

    /** Ends the run, and returns what to throw in place of {@code error}. */
    public static Throwable thrown(AssertionError error) {
        Run.current.assertionFailed(error);
        return new Run.Stop();
    }

    public static void assume(boolean condition) {
        if (!condition) {
            Run.current.end(Ending.diverged("the inputs broke an assumption"));
            throw new Run.Stop();
        }
    }

    private static Object nondet(Object zero) {
        return Run.current.next(Run.current.nondet, zero);
    }

    public static boolean nondetBoolean() {
        return (Boolean) nondet(false);
    }

    public static byte nondetByte() {
        return (Byte) nondet((byte) 0);
    }

    public static char nondetChar() {
        return (Character) nondet('\0');
    }

    public static short nondetShort() {
        return (Short) nondet((short) 0);
    }

    public static int nondetInt() {
        return (Integer) nondet(0);
    }

    public static long nondetLong() {
        return (Long) nondet(0L);
    }

    public static float nondetFloat() {
        return (Float) nondet(0f);
    }

    public static double nondetDouble() {
        return (Double) nondet(0d);
    }

    public static String nondetString() {
        return (String) nondet(new String());
    }

    public static long clock() {
        return (Long) Run.current.next(Run.current.clock, 0L);
    }

    public static double random() {
        return (Double) Run.current.next(Run.current.random, 0d);
    }

    public static Random newRandom() {
        return new Unseeded();
    }

    /** Draws inputs until the program gives it a seed; src/vm/models/random.rs does the same. */
    private static final class Unseeded extends Random {
        private static final long serialVersionUID = 1L;

        /** Set only after the superclass's constructor, which calls {@code setSeed}. */
        private boolean drawsInputs = true;

        @Override
        public synchronized void setSeed(long seed) {
            drawsInputs = false;
            super.setSeed(seed);
        }

        @Override
        protected int next(int bits) {
            return drawsInputs ? draw() >>> 32 - bits : super.next(bits);
        }

        @Override
        public int nextInt(int bound) {
            return drawsInputs && bound > 0 ? Math.floorMod(draw(), bound) : super.nextInt(bound);
        }

        private static int draw() {
            return (Integer) Run.current.next(Run.current.random, 0);
        }
    }

    public static SecureRandom newSecureRandom() {
        return new Secure();
    }

    /** As {@code cupper.models.Entropy} draws. */
    private static final class Secure extends SecureRandom {
        private static final long serialVersionUID = 1L;

        @Override
        public void nextBytes(byte[] bytes) {
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) Unseeded.draw();
            }
        }

        @Override
        public int nextInt(int bound) {
            return bound > 0 ? Math.floorMod(Unseeded.draw(), bound) : super.nextInt(bound);
        }
    }

    public static String getenv(String name) {
        return Run.current.environment.get(Objects.requireNonNull(name));
    }

    public static Date newDate() {
        return new Date(clock());
    }

    public static Instant instant() {
        return Instant.ofEpochMilli(clock());
    }

    public static LocalDate localDate() {
        return zonedDateTime().toLocalDate();
    }

    public static LocalTime localTime() {
        return zonedDateTime().toLocalTime();
    }

    public static LocalDateTime localDateTime() {
        return zonedDateTime().toLocalDateTime();
    }

    public static OffsetDateTime offsetDateTime() {
        return zonedDateTime().toOffsetDateTime();
    }

    public static ZonedDateTime zonedDateTime() {
        return instant().atZone(ZoneId.systemDefault());
    }
}
