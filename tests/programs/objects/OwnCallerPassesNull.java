// no-runtime-exception: unknown unsupported exploration is disabled
// entry: OwnCallerPassesNull.length
// disable: exploration,static-analysis,induction,summaries
public class OwnCallerPassesNull {
    private final String name;

    public OwnCallerPassesNull(String name) { this.name = name; }
    public OwnCallerPassesNull() { this(null); }

    public int length() { return name.length(); }
}
