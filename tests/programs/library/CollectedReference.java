// valid-assert: unknown unsupported
import java.lang.ref.*;

public class CollectedReference {
    public static void main(String[] args) {
        WeakReference<Object> reference = new WeakReference<>(new Object());
        System.gc();
        assert reference.get() != null;
    }
}
