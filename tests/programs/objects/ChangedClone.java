// no-runtime-exception: safe class-invariants
// entry: ChangedClone.steps
// disable: exploration,static-analysis,induction,summaries
public final class ChangedClone implements Cloneable {
    private int step = 1;

    public ChangedClone withStep(int step) throws CloneNotSupportedException {
        if (step < 1) throw new IllegalArgumentException();
        ChangedClone copy = (ChangedClone) super.clone();
        copy.step = step;
        return copy;
    }

    public int steps(int distance) throws CloneNotSupportedException { return distance / ((ChangedClone) super.clone()).step; }
}
