// object-laws: violation BrokenHashCode
// entry: NoHash

public final class NoHash {
    private final int id;

    public NoHash(int id) { this.id = id; }
    @Override public boolean equals(Object other) { return other instanceof NoHash that && id == that.id; }
}
