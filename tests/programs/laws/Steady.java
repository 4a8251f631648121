// object-laws: unknown bounded
// entry: Steady
// effort: 0.5

public abstract class Steady {
    protected abstract int id();

    @Override public final boolean equals(Object other) { return other instanceof Steady that && id() == that.id(); }
    @Override public final int hashCode() { return id(); }
}
