import org.sosy_lab.sv_benchmarks.Verifier;

/** Needs Z3, for numbers and for strings, and ends in a replay. */
class Main {
    public static void main(String[] args) {
        int a = Verifier.nondetInt(), b = Verifier.nondetInt();
        if ((a | b) - (a & b) != (a ^ b)) {
            throw new IllegalStateException();
        }
        String text = Verifier.nondetString();
        assert !(text.startsWith("key=") && text.indexOf(';') == a + 9);
    }
}
