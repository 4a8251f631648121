// no-runtime-exception: safe
// disable: exploration,induction,summaries
import java.io.*;
import java.nio.charset.*;
import java.security.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class DigestOfAnyText {
    public static void main(String[] args) throws Exception {
        byte[] bytes = Verifier.nondetString().getBytes(StandardCharsets.UTF_8);
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
        new ByteArrayOutputStream().write(digest, 0, 16);
    }
}
