// valid-assert: safe
// entry: AssertionInEarlierCall.check
// disable: static-analysis,induction,class-invariants

public final class AssertionInEarlierCall {
    private boolean open = true;

    public void set(boolean open) {
        assert open;
        this.open = open;
    }

    public void check() {
        assert open;
    }
}
