// no-runtime-exception: unknown unsupported exploration is disabled
// entry: WrittenByReflection.share
// disable: exploration,static-analysis,induction,summaries
public class WrittenByReflection {
    private int parts = 1;

    public void reset() throws ReflectiveOperationException {
        WrittenByReflection.class.getDeclaredField("parts").setInt(this, 0);
    }

    public int share(int amount) { return amount / parts; }
}
