// no-runtime-exception: safe class-invariants
// entry: EmptyForDeserialisation.width
// disable: exploration,static-analysis,induction,summaries
public abstract class EmptyForDeserialisation {
    private String name;

    protected EmptyForDeserialisation() {}

    protected EmptyForDeserialisation(String name) { this.name = name; }

    public int width() { return name.length(); }

    public static final class Fixed extends EmptyForDeserialisation implements java.io.Serializable {
        public Fixed() { super("fixed"); }
    }
}
