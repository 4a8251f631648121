// no-runtime-exception: violation NoSuchElementException
// disable: static-analysis,fuzzing
import java.io.*;
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class Tokens {
    public static void main(String[] args) throws Exception {
        String line = new BufferedReader(new StringReader(Verifier.nondetString())).readLine();
        if (line != null && !line.isEmpty()) {
            new StringTokenizer(line).nextToken();
        }
    }
}
