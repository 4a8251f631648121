package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collector;

/** A collector of the program's own functions, which it only holds: collecting with one ends the proof. */
final class OfCollector {
    private OfCollector() {}

    static Object of(Supplier<?> start, BiConsumer<?, ?> add, BinaryOperator<?> join, Collector.Characteristics[] traits) {
        Object collector = make("java/util/stream/Collector");
        hold(collector, start);
        hold(collector, add);
        hold(collector, join);
        for (Object trait : traits) hold(collector, trait);
        return collector;
    }

    static Object of(
            Supplier<?> start,
            BiConsumer<?, ?> add,
            BinaryOperator<?> join,
            Function<?, ?> finish,
            Collector.Characteristics[] traits) {
        Object collector = of(start, add, join, traits);
        hold(collector, finish);
        return collector;
    }

    private static void hold(Object collector, Object part) {
        if (part == null) throw fail(NullPointerException.class);
        addKey(collector, part);
    }
}
