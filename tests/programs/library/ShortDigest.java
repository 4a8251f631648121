// no-runtime-exception: violation IndexOutOfBoundsException
import java.io.*;
import java.security.*;

public class ShortDigest {
    public static void main(String[] args) throws Exception {
        new ByteArrayOutputStream().write(MessageDigest.getInstance("MD5").digest(), 1, 16);
    }
}
