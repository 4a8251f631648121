// valid-assert: safe induction
// disable: static-analysis,exploration
import org.sosy_lab.sv_benchmarks.Verifier;

/** No template has the invariant `slow + spare <= fast`; Spacer finds it. */
class Overtaking {
    public static void main(String[] args) {
        int slow = 0;
        int spare = 0;
        int fast = 0;
        while (fast < 1000000 && Verifier.nondetBoolean()) {
            fast++;
            int choice = Verifier.nondetInt();
            if (choice == 0) {
                slow++;
            } else if (choice == 1) {
                spare++;
            }
        }
        while (spare > 0) {
            spare--;
            slow++;
        }
        assert slow <= fast;
    }
}
