// valid-assert: violation
// disable: static-analysis,fuzzing
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

/** A map misses a key whose class breaks the contract of hashCode. */
public class EqualKeysWithOtherHashes {
    record Key(int hash) {
        @Override
        public boolean equals(Object other) {
            return true;
        }
    }

    public static void main(String[] args) {
        Set<Key> keys = new HashSet<>();
        keys.add(new Key(Verifier.nondetInt()));
        assert keys.contains(new Key(Verifier.nondetInt()));
    }
}
