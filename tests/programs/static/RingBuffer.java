// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** A field is related to the length of an array in another field. */
public class RingBuffer {
    private final int[] slots;
    private int head;

    RingBuffer(int capacity) {
        slots = new int[capacity];
    }

    void push(int value) {
        slots[head] = value;
        head = head + 1 == slots.length ? 0 : head + 1;
    }

    public static void main(String[] args) {
        int capacity = Verifier.nondetInt();
        Verifier.assume(capacity > 0);
        RingBuffer buffer = new RingBuffer(capacity);
        while (Verifier.nondetBoolean()) {
            buffer.push(Verifier.nondetInt());
        }
    }
}
