// object-laws: safe
// entry: Documented

/** Note: this class has a natural ordering that is
 * inconsistent with {@code equals}. */
public final class Documented implements Comparable<Documented> {
    private final int rank, id;

    public Documented(int rank, int id) { this.rank = rank; this.id = id; }
    @Override public int compareTo(Documented other) { return Integer.compare(rank, other.rank); }
    @Override public boolean equals(Object other) { return other instanceof Documented that && rank == that.rank && id == that.id; }
    @Override public int hashCode() { return 31 * rank + id; }
}
