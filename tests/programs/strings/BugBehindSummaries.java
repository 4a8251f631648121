// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class BugBehindSummaries {
    public static void main(String[] args) throws Exception {
        String[] fields = Verifier.nondetString().toUpperCase().split(",");
        assert fields.length != 2 || !fields[1].equals("K");
    }
}
