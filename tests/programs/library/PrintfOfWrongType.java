// no-runtime-exception: violation IllegalFormatConversionException
// disable: static-analysis,fuzzing
import org.sosy_lab.sv_benchmarks.Verifier;

public class PrintfOfWrongType {
    public static void main(String[] args) {
        System.out.printf("%d", Verifier.nondetBoolean() ? (Object) 1 : (Object) Verifier.nondetDouble());
    }
}
