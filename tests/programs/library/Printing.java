// valid-assert: safe
// no-runtime-exception: safe
// disable: static-analysis,fuzzing
import java.io.*;
import org.sosy_lab.sv_benchmarks.Verifier;

/** Laying out these values would fork without end. */
public class Printing {
    static int calls;

    @Override
    public String toString() {
        calls++;
        return Verifier.nondetString();
    }

    public static void main(String[] args) {
        double amount = Verifier.nondetDouble();
        System.out.printf("%,12.2f %-8S %x %s%n", amount, Verifier.nondetString(), Verifier.nondetLong(), new Printing());
        PrintWriter out = new PrintWriter(System.out);
        out.printf("%e %10s", amount, new Printing());
        out.println(amount);
        out.close();
        assert calls == 2;
    }
}
