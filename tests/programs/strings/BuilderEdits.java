// valid-assert: safe
// no-runtime-exception: safe
import org.sosy_lab.sv_benchmarks.Verifier;

public class BuilderEdits {
    public static void main(String[] args) throws Exception {
        String s = Verifier.nondetString();
        StringBuffer buffer = new StringBuffer(s).append(true).insert(0, '<').append(Verifier.nondetInt() & 7);
        assert buffer.length() == s.length() + 6 && buffer.charAt(0) == '<';
        buffer.setLength(buffer.length() - 5);
        buffer.deleteCharAt(0);
        assert s.contentEquals(buffer);
        char[] units = s.toCharArray();
        assert units.length == s.length() && (s.isEmpty() || units[units.length - 1] == s.charAt(s.length() - 1));
    }
}
