// termination: safe induction
// entry: Nested.pairs

public class Nested {
    public static int pairs(int[] values) {
        int pairs = 0;
        for (int i = 0; i < values.length; i++) {
            for (int j = values.length - 1; j > i; j--) pairs += values[i] == values[j] ? 1 : 0;
        }
        return pairs;
    }
}
