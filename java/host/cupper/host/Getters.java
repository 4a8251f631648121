package cupper.host;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The methods that may be called to look at an object. src/entry/getters.rs picks them, from their code. */
final class Getters {
    private static final int ASK_GETTERS = 'G';

    private final Wire wire;
    private final Map<Class<?>, List<String>> known = new HashMap<>();

    Getters(Wire wire) {
        this.wire = wire;
    }

    List<String> of(Class<?> type) throws IOException {
        if (!known.containsKey(type)) {
            wire.ask(ASK_GETTERS, type.getName());
            String names = wire.readText();
            known.put(type, names.isEmpty() ? List.of() : List.of(names.split(" ")));
        }
        return known.get(type);
    }
}
