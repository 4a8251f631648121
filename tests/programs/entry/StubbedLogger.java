// no-runtime-exception: safe
// entry: StubbedLogger.twice
// flags: --stub StubbedLogger.Log

public class StubbedLogger {
    static class Log {
        static Log open() {
            throw new IllegalStateException();
        }

        void info(String text) {
            throw new IllegalStateException(text);
        }
    }

    static int twice(int value) {
        Log.open().info("twice");
        return 2 * value;
    }
}
