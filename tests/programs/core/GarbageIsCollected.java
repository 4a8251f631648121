// valid-assert: safe exploration
// flags: --memory 64M
// disable: static-analysis,induction,summaries

public class GarbageIsCollected {
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            int[] scratch = new int[1000];
            scratch[i % 1000] = i;
            sum += scratch[i % 1000];
        }
        assert sum == 199_990_000L;
    }
}
