// no-runtime-exception: unknown memory
// entry: HugeArgument.take
// effort: 0.5
public class HugeArgument {
    private boolean isOpen;

    public void open() { isOpen = true; }

    public int take(byte[] bytes) {
        return isOpen ? 1 / (bytes.length >> 30 ^ 1) : 0;
    }
}
