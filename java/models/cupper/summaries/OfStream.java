package cupper.summaries;

import static cupper.summaries.Abstract.*;

import cupper.summaries.Pipeline.Stage;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collector;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

final class OfStream {
    private OfStream() {}

    static Stream<Object> empty() {
        return Pipeline.objects(sink -> {});
    }

    static Stream<Object> of(Object only) {
        return Pipeline.objects(sink -> {
            if (any()) sink.accept(only);
        });
    }

    static Stream<Object> filter(Stream<?> self, Predicate<Object> test) {
        Stage stage = Pipeline.take(self, test);
        return Pipeline.objects(sink -> stage.emit(element -> {
            if (test.test(element)) sink.accept(element);
        }));
    }

    private static Stage mapped(Stage stage, Function<Object, Object> function) {
        return sink -> stage.emit(element -> sink.accept(function.apply(element)));
    }

    static Stream<Object> map(Stream<?> self, Function<Object, Object> function) {
        return Pipeline.objects(mapped(Pipeline.take(self, function), function));
    }

    static IntStream mapToInt(Stream<?> self, ToIntFunction<Object> function) {
        return Pipeline.of("java/util/stream/IntStream", mapped(Pipeline.take(self, function), function::applyAsInt));
    }

    static LongStream mapToLong(Stream<?> self, ToLongFunction<Object> function) {
        return Pipeline.of("java/util/stream/LongStream", mapped(Pipeline.take(self, function), function::applyAsLong));
    }

    static DoubleStream mapToDouble(Stream<?> self, ToDoubleFunction<Object> function) {
        Stage stage = mapped(Pipeline.take(self, function), function::applyAsDouble);
        return Pipeline.of("java/util/stream/DoubleStream", stage);
    }

    static Stream<Object> limit(Stream<?> self, long count) {
        if (count < 0) throw fail(IllegalArgumentException.class);
        return Pipeline.objects(Pipeline.take(self, self));
    }

    static Stream<Object> skip(Stream<?> self, long count) {
        return limit(self, count);
    }

    static void forEach(Stream<?> self, Consumer<Object> action) {
        Pipeline.run(self, action, action);
    }

    static long count(Stream<?> self) {
        return Pipeline.count(self);
    }

    static boolean anyMatch(Stream<?> self, Predicate<Object> test) {
        Pipeline.run(self, test, test::test);
        return any();
    }

    static boolean allMatch(Stream<?> self, Predicate<Object> test) {
        return anyMatch(self, test);
    }

    static boolean noneMatch(Stream<?> self, Predicate<Object> test) {
        return anyMatch(self, test);
    }

    static List<Object> toList(Stream<?> self) {
        List<Object> list = OfList.of();
        Pipeline.run(self, self, element -> {
            addKey(list, element);
            resize(list, size(list) + 1);
        });
        return list;
    }

    static Optional<Object> findFirst(Stream<?> self) {
        List<Object> all = toList(self);
        return size(all) == 0 ? Optional.empty() : Optional.of(key(all));
    }

    static Optional<Object> findAny(Stream<?> self) {
        return findFirst(self);
    }

    static Object collect(Stream<?> self, Collector<?, ?, ?> collector) {
        if (collector == null || !(key(collector) instanceof OfCollectors.Finisher finisher)) throw giveUp();
        return finisher.finish(toList(self));
    }
}
