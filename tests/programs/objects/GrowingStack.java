// no-runtime-exception: safe class-invariants
// entry: GrowingStack.top
// disable: exploration,static-analysis,induction,summaries
import java.util.Arrays;

public class GrowingStack {
    private Object[] items = new Object[4];
    private int size;

    public void push(Object item) {
        if (size == 1 << 20) throw new IllegalArgumentException("full");
        if (size == items.length) grow();
        items[size++] = item;
    }

    private void grow() {
        items = Arrays.copyOf(items, 2 * size);
    }

    public Object top() {
        return size == 0 ? null : items[size - 1];
    }
}
