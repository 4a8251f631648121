// no-runtime-exception: unknown unsupported exploration is disabled
// entry: StreamOfNull.count
// disable: exploration,static-analysis,induction,summaries
import java.util.stream.Stream;

public class StreamOfNull {
    public static int count() { return Stream.of((String) null).mapToInt(String::length).sum(); }
}
