// no-runtime-exception: unknown unsupported exploration is disabled
// entry: TableFilledOnOneSide.width
// disable: exploration,static-analysis,induction,summaries
public class TableFilledOnOneSide {
    private final String[] names;

    public TableFilledOnOneSide(boolean refuse) {
        String[] made = new String[1];
        if (refuse) {
            made[0] = "name";
            throw new IllegalArgumentException();
        }
        names = made;
    }

    public int width() { return names[0].length(); }
}
