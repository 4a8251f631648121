// valid-assert: safe static-analysis
// no-runtime-exception: safe static-analysis
// entry: ReflectedArrays.prepend
// disable: class-invariants,exploration,induction,summaries
import java.lang.reflect.Array;

public class ReflectedArrays {
    public static long[] prepend(long[] values, long first) {
        int length = Array.getLength(values);
        if (length > 1000) {
            throw new IllegalArgumentException("too long");
        }
        long[] longer = (long[]) Array.newInstance(values.getClass().getComponentType(), length + 1);
        for (int i = 0; i < length; i++) {
            longer[i + 1] = values[i];
        }
        longer[0] = first;
        return longer;
    }
}
