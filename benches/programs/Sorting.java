import java.util.Arrays;

class Main {
    static int[] numbers(int count) {
        int[] numbers = new int[count];
        for (int i = 0, seed = count; i < count; i++) {
            numbers[i] = seed = seed * 1103515245 + 12345;
        }
        return numbers;
    }

    public static void main(String[] args) {
        int[] large = numbers(200_000);
        Arrays.sort(large);
        int[] small = numbers(4_000);
        for (int i = 1; i < small.length; i++) {
            int value = small[i], at = i;
            for (; at > 0 && small[at - 1] > value; at--) {
                small[at] = small[at - 1];
            }
            small[at] = value;
        }
        int hash = Arrays.hashCode(large) ^ Arrays.hashCode(small);
        assert hash == 891259106;
    }
}
