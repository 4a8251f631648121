// termination: violation EndlessLoop
// entry: FiniteStates.settle

public class FiniteStates {
    public static int settle(int phase) {
        int state = phase & 3;
        while (state != 3) state = (state + 2) & 3;
        return state;
    }
}
