package cupper.models;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code StackWalker}, on the frames of a stack trace. */
final class Frames {
    private Frames() {}

    private static native Class<?>[] classes(Throwable throwable);

    static Object walk(StackWalker walker, Function<Stream<StackFrame>, ?> function) {
        Objects.requireNonNull(function);
        return function.apply(frames(walker).stream());
    }

    static void forEach(StackWalker walker, Consumer<StackFrame> action) {
        Objects.requireNonNull(action);
        frames(walker).forEach(action);
    }

    static Class<?> getCallerClass(StackWalker walker) {
        if (!has(walker, Option.RETAIN_CLASS_REFERENCE)) {
            throw new UnsupportedOperationException(Vm.anyString());
        }
        List<StackFrame> frames = frames(walker);
        if (frames.size() < 2) {
            throw Vm.unsupported("asking who has called the entry");
        }
        return frames.get(1).getDeclaringClass();
    }

    private static boolean has(StackWalker walker, Option option) {
        return ((java.util.Set<?>) Vm.get(walker, "options")).contains(option);
    }

    private static List<StackFrame> frames(StackWalker walker) {
        for (Option option : Option.values()) {
            if (option != Option.RETAIN_CLASS_REFERENCE && has(walker, option)) {
                throw Vm.unsupported("this option of a StackWalker");
            }
        }
        Throwable here = new Throwable();
        StackTraceElement[] elements = here.getStackTrace();
        Class<?>[] types = classes(here);
        boolean retains = has(walker, Option.RETAIN_CLASS_REFERENCE);
        List<StackFrame> frames = new ArrayList<>();
        for (int i = 0; i < elements.length; i++) {
            frames.add(new Frame(elements[i], retains ? types[i] : null));
        }
        return frames;
    }

    private static final class Frame implements StackFrame {
        private final StackTraceElement element;
        private final Class<?> type;

        Frame(StackTraceElement element, Class<?> type) {
            this.element = element;
            this.type = type;
        }

        @Override
        public String getClassName() {
            return element.getClassName();
        }

        @Override
        public String getMethodName() {
            return element.getMethodName();
        }

        @Override
        public Class<?> getDeclaringClass() {
            if (type == null) {
                throw new UnsupportedOperationException(Vm.anyString());
            }
            return type;
        }

        @Override
        public java.lang.invoke.MethodType getMethodType() {
            throw Vm.unsupported("the type of a frame's method");
        }

        @Override
        public String getDescriptor() {
            return getMethodType().descriptorString();
        }

        @Override
        public int getByteCodeIndex() {
            return Vm.anyInt() >>> 16;
        }

        @Override
        public String getFileName() {
            return element.getFileName();
        }

        @Override
        public int getLineNumber() {
            return element.getLineNumber();
        }

        @Override
        public boolean isNativeMethod() {
            return element.isNativeMethod();
        }

        @Override
        public StackTraceElement toStackTraceElement() {
            return element;
        }

        @Override
        public String toString() {
            return element.toString();
        }
    }
}
