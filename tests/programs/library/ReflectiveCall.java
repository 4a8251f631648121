// valid-assert: safe
// disable: static-analysis,fuzzing
import java.lang.reflect.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class ReflectiveCall {
    private static long last;

    private static long divide(long divisor) {
        last = divisor;
        return 1 / divisor;
    }

    public static void main(String[] args) throws Exception {
        short divisor = Verifier.nondetShort();
        try {
            ReflectiveCall.class.getDeclaredMethod("divide", long.class).invoke(null, divisor);
            assert divisor != 0 && ReflectiveCall.class.getDeclaredField("last").getLong(null) == divisor;
        } catch (InvocationTargetException wrapper) {
            assert divisor == 0 && wrapper.getCause() instanceof ArithmeticException;
        }
    }
}
