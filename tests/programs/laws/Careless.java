// object-laws: violation BrokenEquals
// entry: Careless

public final class Careless {
    private final int id;

    public Careless(int id) { this.id = id; }
    @Override public boolean equals(Object other) { return other != null && id == ((Careless) other).id; }
    @Override public int hashCode() { return id; }
}
