// no-runtime-exception: safe static-analysis
import org.sosy_lab.sv_benchmarks.Verifier;

/** Only the last step has no successor, and no amount exceeds its limit. */
public class Sentinel {
    long limit = Long.MAX_VALUE;
    Sentinel above;

    void split(long amount) {
        Sentinel step = this;
        while (step.limit < amount) step = step.above;
        Sentinel rest = new Sentinel();
        rest.above = step.above;
        rest.limit = step.limit;
        step.above = rest;
        step.limit = amount;
    }

    public static void main(String[] args) {
        Sentinel first = new Sentinel();
        while (Verifier.nondetBoolean()) first.split(Verifier.nondetLong());
    }
}
