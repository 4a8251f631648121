// no-runtime-exception: safe
// entry: OwnChecks.first
// flags: --nullable
import java.util.Objects;

public class OwnChecks {
    public static int first(int[] values, String label) throws IllegalStateException {
        Objects.requireNonNull(values);
        if (values.length == 0) {
            throw new IllegalArgumentException("empty");
        }
        if (label == null) {
            throw new IllegalStateException();
        }
        return values[0] + values[values.length - 1] + label.length();
    }
}
