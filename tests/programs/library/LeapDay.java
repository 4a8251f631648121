// no-runtime-exception: violation DateTimeException
// disable: static-analysis,fuzzing
import java.time.*;
import org.sosy_lab.sv_benchmarks.Verifier;

public class LeapDay {
    public static void main(String[] args) {
        int year = Verifier.nondetInt();
        Verifier.assume(year > 2000 && year < 2200 && year % 4 == 0);
        LocalDate.of(year, 2, 29);
    }
}
