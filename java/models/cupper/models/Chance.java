package cupper.models;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;

/** Clocks, random numbers and figures about the machine. */
final class Chance {
    private static final int NANOS_PER_MILLI = 1_000_000;
    private static final long SEEDS = 1L << 48;

    private Chance() {}

    /** The replay supplies the milliseconds; a real clock may be finer. */
    static Instant now() {
        Instant instant = Instant.ofEpochMilli(System.currentTimeMillis());
        int finer = Math.min(Vm.anyInt() >>> 12, NANOS_PER_MILLI - 1);
        Object now = Vm.allocate("java/time/Instant");
        Vm.set(now, "seconds", instant.getEpochSecond());
        Vm.set(now, "nanos", instant.getNano() + finer);
        return (Instant) now;
    }

    /**
     * The JDK draws until it gets a number that would not bias the result, and on a symbolic seed that loop has no end.
     * So only its first round is exact.
     */
    static int below(Random random, int bound) {
        if (random.getClass() == SecureRandom.class && bound > 0) {
            return (Vm.anyInt() >>> 1) % bound;
        }
        Object seed = random.getClass() == Random.class ? Vm.get(random, "seed") : null;
        if (seed == null || bound <= 0 || (bound & bound - 1) == 0 || isConcrete(seed, bound)) {
            return Vm.callInt("java/util/Random.nextInt(I)I", random, bound);
        }
        int drawn = random.nextInt() >>> 1;
        if (drawn - drawn % bound + (bound - 1) < 0) {
            drawn = Vm.anyInt() >>> 1;
            Vm.set(seed, "value", Vm.anyLong() & SEEDS - 1);
        }
        return drawn % bound;
    }

    private static boolean isConcrete(Object seed, int bound) {
        return Vm.isConcrete(Vm.getLong(seed, "value")) && Vm.isConcrete(bound);
    }

    /** Version 4, in the IETF's variant. */
    static UUID uuid() {
        return new UUID(Vm.anyLong() & ~0xF000L | 0x4000, Vm.anyLong() >>> 2 | Long.MIN_VALUE);
    }

    static int processors() {
        return Math.max(Vm.anyInt(), 1);
    }

    static long memory(Runtime runtime) {
        return Vm.anyLong() >>> 1;
    }
}
