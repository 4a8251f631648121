// no-runtime-exception: violation UnsupportedOperationException
// entry: ProxyInField.size
// flags: --allow java.lang.IllegalStateException
import java.lang.reflect.Proxy;

public class ProxyInField {
    interface Store { int size(); }

    private final Store store = (Store) Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class},
            (proxy, method, arguments) -> java.util.List.of().add(null));

    public int size() { return store.size(); }
}
