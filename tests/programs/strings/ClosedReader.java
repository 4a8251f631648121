// valid-assert: violation
// disable: fuzzing
import java.io.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class ClosedReader {
    public static void main(String[] args) {
        StringReader source = new StringReader(Verifier.nondetString());
        source.close();
        try {
            new BufferedReader(source).readLine();
        } catch (IOException closed) {
            assert false;
        }
    }
}
