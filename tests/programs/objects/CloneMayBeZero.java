// no-runtime-exception: unknown unsupported exploration is disabled
// entry: CloneMayBeZero.steps
// disable: exploration,static-analysis,induction,summaries
public final class CloneMayBeZero implements Cloneable {
    private int step = 1;

    public CloneMayBeZero withStep(int step) throws CloneNotSupportedException {
        if (step < 0) throw new IllegalArgumentException();
        CloneMayBeZero copy = (CloneMayBeZero) super.clone();
        copy.step = step;
        return copy;
    }

    public int steps(int distance) throws CloneNotSupportedException { return distance / ((CloneMayBeZero) super.clone()).step; }
}
