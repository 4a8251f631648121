// no-runtime-exception: safe
// valid-assert: safe
// entry: Interest.of
import java.math.BigDecimal;
import java.math.RoundingMode;

public class Interest {
    public static BigDecimal of(long cents, int days) {
        BigDecimal yearly = BigDecimal.valueOf(cents, 2).multiply(new BigDecimal("0.035"));
        BigDecimal interest = yearly.multiply(BigDecimal.valueOf(days)).divide(BigDecimal.valueOf(360), 2, RoundingMode.HALF_UP);
        assert cents < 0 || days < 0 || interest.signum() >= 0;
        return interest;
    }
}
