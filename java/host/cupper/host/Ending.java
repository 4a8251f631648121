package cupper.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** How a run ended: with the throwable that broke the property, or else with a text that says how. */
record Ending(int kind, String exception, String text, List<StackTraceElement> stack) {
    private static final int MAX_TEXT = 2000;
    private static final int MAX_FRAMES = 1024;

    static Ending diverged(String how) {
        return new Ending(Wire.FAILURE, null, how, List.of());
    }

    static Ending unforced() {
        return new Ending(Wire.UNFORCED, null, "the JVM did not keep to the schedule", List.of());
    }

    static Ending deadlocked() {
        return new Ending(Wire.SUCCESS, "Deadlock", null, List.of());
    }

    static Ending endless() {
        return new Ending(Wire.SUCCESS, "EndlessLoop", null, List.of());
    }

    static Ending threw(Throwable thrown) {
        int kind = thrown instanceof OutOfMemoryError ? Wire.OUT_OF_MEMORY : Wire.FAILURE;
        return new Ending(kind, null, "the program threw ".concat(shorten(thrown.toString())), List.of());
    }

    static Ending failed(Throwable thrown, StackTraceElement[] trace, ProgramLoader loader) {
        int end = trace.length;
        if (end > 0 && trace[end - 1].getClassName().equals(Thread.class.getName())) {
            while (end > 0 && !ProgramLoader.NAME.equals(trace[end - 1].getClassLoaderName())) {
                end--;
            }
        }
        List<StackTraceElement> stack = new ArrayList<>();
        for (int i = 0; i < end && stack.size() < MAX_FRAMES; i++) {
            if (!trace[i].getClassName().startsWith("cupper.host.")) {
                stack.add(trace[i]);
            }
        }
        String message = thrown.getMessage();
        String text = message == null ? null : shorten(loader.disguise(message));
        return new Ending(Wire.SUCCESS, thrown.getClass().getName(), text, stack);
    }

    private static String shorten(String text) {
        return text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT).concat("...");
    }

    void write(Wire wire) throws IOException {
        wire.out.write(kind);
        if (exception == null) {
            wire.writeText(text);
            return;
        }
        wire.writeText(exception);
        wire.out.writeBoolean(text != null);
        if (text != null) {
            wire.writeText(text);
        }
        wire.out.writeInt(stack.size());
        for (StackTraceElement frame : stack) {
            wire.writeText(frame.getClassName());
            wire.writeText(frame.getMethodName());
            wire.writeText(frame.getFileName() == null ? "" : frame.getFileName());
            wire.out.writeInt(Math.max(frame.getLineNumber(), 0));
        }
    }
}
