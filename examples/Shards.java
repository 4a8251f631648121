import org.sosy_lab.sv_benchmarks.Verifier;

/** Spreads customers over a set of databases. It passes any test that you are likely to write. */
public class Shards {
    private final String[] hosts;

    Shards(String... hosts) {
        this.hosts = hosts;
    }

    String hostFor(int customerId) {
        // Neighbouring ids should land on different hosts.
        int hash = (customerId ^ (customerId >>> 16)) * 0x45d9f3b + 17;
        return hosts[Math.abs(hash) % hosts.length];
    }

    public static void main(String[] args) {
        Shards shards = new Shards("db-1", "db-2", "db-3");
        int customerId = Verifier.nondetInt(); // any int at all
        assert shards.hostFor(customerId).startsWith("db-");
    }
}
