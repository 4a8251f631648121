package cupper.models;

import java.security.SecureRandom;
import java.util.Objects;

/** A {@code SecureRandom} may give any bytes. Those of one that the program has made with {@code new} are inputs. */
final class Entropy {
    private Entropy() {}

    private static native void drawInputs(SecureRandom random);

    private static native boolean drawsInputs(SecureRandom random);

    private static native int input();

    static void construct(SecureRandom random) {
        Vm.call("java/util/Random.<init>(J)V", random, 0L);
        if (Loaders.isProgram(Vm.caller()) && random.getClass() == SecureRandom.class) {
            drawInputs(random);
        }
    }

    static void construct(SecureRandom random, byte[] seed) {
        Objects.requireNonNull(seed);
        Vm.call("java/util/Random.<init>(J)V", random, 0L);
    }

    static SecureRandom getInstanceStrong() {
        return new SecureRandom(new byte[0]);
    }

    static SecureRandom getInstance(String algorithm) {
        if (!algorithm.equals("SHA1PRNG") && !algorithm.equals("DRBG") && !algorithm.equals("NativePRNG")) {
            throw Vm.contextLoss("java.security.SecureRandom.getInstance uses the machine's entropy");
        }
        return getInstanceStrong();
    }

    static void setSeed(SecureRandom random, byte[] seed) {
        Objects.requireNonNull(seed);
    }

    static void nextBytes(SecureRandom random, byte[] bytes) {
        boolean isInput = drawsInputs(random);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (isInput ? input() : Vm.anyInt());
        }
    }

    static byte[] generateSeed(SecureRandom random, int count) {
        if (count < 0) {
            throw new IllegalArgumentException("numBytes cannot be negative");
        }
        byte[] seed = new byte[count];
        getInstanceStrong().nextBytes(seed);
        return seed;
    }
}
