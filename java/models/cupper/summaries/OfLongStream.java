package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.OptionalLong;
import java.util.stream.LongStream;

final class OfLongStream {
    private OfLongStream() {}

    static long sum(LongStream self) {
        Pipeline.drain(self);
        return anyLong();
    }

    static long count(LongStream self) {
        return Pipeline.count(self);
    }

    static OptionalLong max(LongStream self) {
        Pipeline.drain(self);
        return any() ? OptionalLong.empty() : OptionalLong.of(anyLong());
    }

    static OptionalLong min(LongStream self) {
        return max(self);
    }
}
