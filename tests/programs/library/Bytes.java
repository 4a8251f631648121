// valid-assert: safe
// disable: static-analysis,fuzzing
import java.nio.*;
import java.util.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class Bytes {
    public static void main(String[] args) {
        long value = Verifier.nondetLong();
        ByteBuffer buffer = ByteBuffer.allocate(8).putLong(value).flip();
        assert buffer.order(ByteOrder.LITTLE_ENDIAN).getLong() == Long.reverseBytes(value);
        assert Base64.getEncoder().encode(buffer.array())[11] == '=';
    }
}
