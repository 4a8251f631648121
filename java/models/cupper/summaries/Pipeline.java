package cupper.summaries;

import static cupper.summaries.Abstract.*;

import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A sequential stream is a container whose one key is its last stage, and whose size says whether it has been used.
 * A terminal operation sends any number of elements through the stages. Streams of numbers carry boxes.
 */
final class Pipeline {
    interface Stage {
        /** Hands the sink any one element, or none. */
        void emit(Consumer<Object> sink);
    }

    private Pipeline() {}

    static <T> T of(String type, Stage stage) {
        T stream = make(type);
        addKey(stream, stage);
        return stream;
    }

    static Stream<Object> objects(Stage stage) {
        return of("java/util/stream/Stream", stage);
    }

    static Stream<Object> over(Object container, int kind) {
        int version = version(container);
        return objects(sink -> {
            if (size(container) > 0 && any()) sink.accept(Cursor.element(container, kind));
            Containers.checkVersion(container, version);
        });
    }

    /** Uses a stream up. Every operation on one refuses a null function. */
    static Stage take(Object stream, Object function) {
        if (function == null) throw fail(NullPointerException.class);
        if (!(key(stream) instanceof Stage stage) || mayBeOwn(stream)) throw giveUp();
        if (size(stream) != 0) throw fail(IllegalStateException.class);
        resize(stream, 1);
        return stage;
    }

    static void run(Object stream, Object function, Consumer<Object> sink) {
        Stage stage = take(stream, function);
        while (any()) stage.emit(sink);
    }

    static void drain(Object stream) {
        run(stream, stream, element -> {});
    }

    static long count(Object stream) {
        drain(stream);
        long count = anyLong();
        if (count < 0) throw impossible();
        return count;
    }
}
