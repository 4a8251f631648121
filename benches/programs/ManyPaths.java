import org.sosy_lab.sv_benchmarks.Verifier;

/** Has a path for each order of the inputs. */
class Main {
    public static void main(String[] args) {
        int[] numbers = new int[7];
        for (int i = 0; i < numbers.length; i++) {
            int value = Verifier.nondetInt(), at = i;
            for (; at > 0 && numbers[at - 1] > value; at--) {
                numbers[at] = numbers[at - 1];
            }
            numbers[at] = value;
        }
        for (int i = 1; i < numbers.length; i++) {
            assert numbers[i - 1] <= numbers[i];
        }
    }
}
