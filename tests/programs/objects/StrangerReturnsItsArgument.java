// no-runtime-exception: unknown unsupported exploration is disabled
// entry: StrangerReturnsItsArgument.share
// disable: exploration,static-analysis,induction,summaries
import java.util.function.UnaryOperator;

public class StrangerReturnsItsArgument {
    public static final class Cell { int value = 1; }

    public static int share(UnaryOperator<Cell> function) {
        Cell cell = new Cell();
        function.apply(cell).value = 0;
        return 10 / cell.value;
    }
}
