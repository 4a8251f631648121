// no-runtime-exception: safe class-invariants
// entry: DoublingArray.pop
// disable: exploration,static-analysis,induction,summaries
public class DoublingArray {
    private int[] items = new int[4];
    private int size;

    public void push(int item) {
        if (size == items.length) {
            int[] larger = new int[2 * size];
            System.arraycopy(items, 0, larger, 0, size);
            items = larger;
        }
        items[size++] = item;
    }

    public int pop() { return size == 0 ? 0 : items[--size]; }
}
