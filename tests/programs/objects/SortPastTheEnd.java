// no-runtime-exception: unknown unsupported exploration is disabled
// entry: SortPastTheEnd.sort
// disable: exploration,static-analysis,induction,summaries
import java.util.Arrays;

public class SortPastTheEnd {
    public static void sort(byte[] bytes) { Arrays.sort(bytes, 1, bytes.length); }
}
