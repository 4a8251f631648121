// valid-assert: safe
// entry: WrittenAndRead.check
import java.io.*;

public class WrittenAndRead {
    public static void check(int value) throws IOException {
        File file = File.createTempFile("value", ".bin");
        try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
            out.writeByte(value);
        }
        try (DataInputStream in = new DataInputStream(new FileInputStream(file))) {
            assert in.readByte() == (byte) value;
        }
        assert file.delete() && !file.exists();
    }
}
