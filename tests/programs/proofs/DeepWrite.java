// valid-assert: unknown unsupported exploration is disabled
// disable: exploration,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** Only a call that is deeper than any sample changes the field. */
class DeepWrite {
    int mark;

    static void descend(DeepWrite holder, int depth, int limit) {
        if (depth == 100000) {
            holder.mark = 1;
        }
        if (depth < limit) {
            descend(holder, depth + 1, limit);
        }
    }

    public static void main(String[] args) {
        DeepWrite holder = new DeepWrite();
        descend(holder, 0, Verifier.nondetInt());
        assert holder.mark == 0;
    }
}
