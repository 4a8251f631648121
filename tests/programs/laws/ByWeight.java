// object-laws: violation BrokenOrder
// entry: ByWeight

public final class ByWeight implements java.util.Comparator<Double> {
    @Override public int compare(Double one, Double other) { return one < other ? -1 : one > other ? 1 : 0; }
}
