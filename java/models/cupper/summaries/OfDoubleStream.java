package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.OptionalDouble;
import java.util.stream.DoubleStream;

final class OfDoubleStream {
    private OfDoubleStream() {}

    static double sum(DoubleStream self) {
        Pipeline.drain(self);
        return anyDouble();
    }

    static long count(DoubleStream self) {
        return Pipeline.count(self);
    }

    static OptionalDouble max(DoubleStream self) {
        Pipeline.drain(self);
        return any() ? OptionalDouble.empty() : OptionalDouble.of(anyDouble());
    }

    static OptionalDouble min(DoubleStream self) {
        return max(self);
    }
}
