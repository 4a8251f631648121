// valid-assert: violation
import org.sosy_lab.sv_benchmarks.Verifier;

public class BuilderCapacity {
    public static void main(String[] args) throws Exception {
        StringBuilder builder = new StringBuilder().append(Verifier.nondetString());
        assert builder.capacity() != 34;
    }
}
