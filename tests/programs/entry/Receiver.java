// valid-assert: violation
// entry: Receiver.total
import java.util.List;

public class Receiver {
    enum Unit { PIECE, DOZEN }

    record Line(Unit unit, int count) {}

    private final int limit;

    public Receiver(int limit) {
        if (limit < 100 || limit > 200) {
            throw new IllegalArgumentException();
        }
        this.limit = limit;
    }

    public int total(List<Line> lines) {
        int total = 0;
        for (Line line : lines) {
            total += line.unit() == Unit.DOZEN ? 12 * (line.count() & 7) : 1;
        }
        assert total <= limit;
        return total;
    }
}
