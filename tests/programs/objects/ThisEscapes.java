// no-runtime-exception: unknown unsupported exploration is disabled
// entry: ThisEscapes.length
// disable: exploration,static-analysis,induction,summaries
// The subclass keeps the object before its field is assigned, and the constructor then refuses.
public class ThisEscapes {
    public static ThisEscapes last;
    private final String name;

    public ThisEscapes(String name) {
        announce();
        if (name.isEmpty()) throw new IllegalArgumentException();
        this.name = name;
    }

    protected void announce() {}

    public static class Eager extends ThisEscapes {
        public Eager(String name) { super(name); }
        @Override protected void announce() { last = this; }
    }

    public int length() { return name.length(); }
}
