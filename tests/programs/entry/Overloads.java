// no-runtime-exception: violation ArithmeticException
// entry: Overloads.share(long, int)

public class Overloads {
    public static int share(int total) {
        return total;
    }

    public static long share(long total, int people) {
        return total / (people - 1);
    }
}
