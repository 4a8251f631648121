// no-runtime-exception: safe
// disable: class-invariants,exploration,fuzzing,induction
// entry: ArraysByReflection.append
import java.lang.reflect.*;

/** The static analysis sees through reflection on arrays, and excuses the check of the argument. */
public class ArraysByReflection {
    public static int[] append(int[] values, int value) {
        int length = Array.getLength(values);
        if (length > 1000) {
            throw new IllegalArgumentException("too long");
        }
        int[] longer = (int[]) Array.newInstance(values.getClass().getComponentType(), length + 1);
        System.arraycopy(values, 0, longer, 0, length);
        longer[length] = value;
        return longer;
    }
}
