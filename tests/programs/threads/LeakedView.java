// thread-safe: unknown unsupported
// disable: exploration
// entry: LeakedView
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

public final class LeakedView {
    private final List<String> names = new ArrayList<>();

    public synchronized void add(String name) {
        names.add(name);
    }

    public synchronized List<String> names() {
        return Collections.unmodifiableList(names);
    }
}
