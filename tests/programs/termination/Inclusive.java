// termination: violation EndlessLoop
// entry: Inclusive.sum

public class Inclusive {
    public static long sum(int last) {
        long sum = 0;
        for (int i = 0; i <= last; i++) sum += i;
        return sum;
    }
}
