// no-runtime-exception: unknown unsupported exploration is disabled
// entry: EmptyByOwnSubclass.width
// disable: exploration,static-analysis,induction,summaries
public abstract class EmptyByOwnSubclass {
    private String name;

    protected EmptyByOwnSubclass() {}

    protected EmptyByOwnSubclass(String name) { this.name = name; }

    public int width() { return name.length(); }

    public static final class Fixed extends EmptyByOwnSubclass implements java.io.Serializable {
        public Fixed() { super(); }
    }
}
