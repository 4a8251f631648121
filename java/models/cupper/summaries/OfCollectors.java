package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collector;

/** A collector is a container whose one key makes the result from all the elements. */
final class OfCollectors {
    interface Finisher {
        Object finish(List<Object> elements);
    }

    private OfCollectors() {}

    private static Collector<?, ?, ?> of(Finisher finisher) {
        Collector<?, ?, ?> collector = make("java/util/stream/Collector");
        addKey(collector, finisher);
        return collector;
    }

    static Collector<?, ?, ?> toList() {
        return of(ArrayList::new);
    }

    static Collector<?, ?, ?> toSet() {
        return of(HashSet::new);
    }

    static Collector<?, ?, ?> joining(CharSequence delimiter) {
        delimiter.toString();
        return of(elements -> {
            for (Object element : elements) String.valueOf((CharSequence) element);
            return anyString();
        });
    }
}
