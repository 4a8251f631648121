// no-runtime-exception: safe static-analysis
// entry: DigestOfText.firstByte
// disable: exploration,induction,summaries,class-invariants
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;

public class DigestOfText {
    public static byte firstByte(String text) throws java.security.NoSuchAlgorithmException {
        return MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8))[0];
    }
}
