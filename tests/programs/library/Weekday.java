// no-runtime-exception: safe
// disable: static-analysis
import org.sosy_lab.sv_benchmarks.Verifier;

public class Weekday {
    public static void main(String[] args) {
        int[] hours = new int[7];
        hours[Math.floorMod(Math.floorDiv(Verifier.nondetLong(), 86_400L) + 3, 7)]++;
    }
}
