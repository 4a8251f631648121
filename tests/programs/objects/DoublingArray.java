// no-runtime-exception: safe class-invariants
// entry: DoublingArray.pop
// disable: exploration,static-analysis,induction,summaries
import java.util.Arrays;

public class DoublingArray {
    private int[] items = new int[4];
    private int size;

    public void push(int item) {
        if (size == items.length) items = Arrays.copyOf(items, 2 * size);
        items[size++] = item;
    }

    public int pop() { return size == 0 ? 0 : items[--size]; }
}
