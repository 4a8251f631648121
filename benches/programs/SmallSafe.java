import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int[] shards = new int[8];
        int shard = Math.abs(Verifier.nondetInt() % shards.length);
        shards[shard]++;
        assert shards[shard] == 1;
    }
}
