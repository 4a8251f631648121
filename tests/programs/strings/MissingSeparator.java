// no-runtime-exception: violation java.lang.StringIndexOutOfBoundsException
import org.sosy_lab.sv_benchmarks.Verifier;

public class MissingSeparator {
    public static void main(String[] args) throws Exception {
        String line = Verifier.nondetString();
        if (line.startsWith("name") && line.length() > 300) {
            line.substring(0, line.lastIndexOf("::"));
        }
    }
}
