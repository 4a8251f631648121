// object-laws: violation BrokenOrder
// entry: Undocumented

public final class Undocumented implements Comparable<Undocumented> {
    private final int rank, id;

    public Undocumented(int rank, int id) { this.rank = rank; this.id = id; }
    @Override public int compareTo(Undocumented other) { return Integer.compare(rank, other.rank); }
    @Override public boolean equals(Object other) { return other instanceof Undocumented that && rank == that.rank && id == that.id; }
    @Override public int hashCode() { return 31 * rank + id; }
}
