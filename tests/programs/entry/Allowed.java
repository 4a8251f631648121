// no-runtime-exception: safe
// entry: Allowed.ratio
// flags: --allow ArithmeticException

public class Allowed {
    static int ratio(int a, int b) {
        return a / b;
    }
}
