package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.OptionalInt;
import java.util.stream.IntStream;

final class OfIntStream {
    private OfIntStream() {}

    static int sum(IntStream self) {
        Pipeline.drain(self);
        return anyInt();
    }

    static long count(IntStream self) {
        return Pipeline.count(self);
    }

    static OptionalInt max(IntStream self) {
        Pipeline.drain(self);
        return any() ? OptionalInt.empty() : OptionalInt.of(anyInt());
    }

    static OptionalInt min(IntStream self) {
        return max(self);
    }
}
