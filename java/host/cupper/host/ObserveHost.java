package cupper.host;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs the calls of generated tests in order and then backwards, and reports what each shows.
 *
 * <p>They are the methods {@code run0}, {@code run1} and so on of one class. Each prepares its objects, tells a
 * consumer the type of its result and then the name, type and value of each object, and returns what its call returns.
 */
public final class ObserveHost {
    /** Exceptions whose message the JVM words, differently from release to release. */
    private static final List<Class<?>> WORDED_BY_JVM = List.of(NullPointerException.class, ClassCastException.class,
            ArrayIndexOutOfBoundsException.class, ArrayStoreException.class, NegativeArraySizeException.class);

    private final Class<?> probe;
    private final JavaText java;
    private final Getters getters;

    /** Notes what a method is about to call, and may end it there. */
    private static final class Ready implements Consumer<Object[]> {
        private final boolean stops;
        private Object[] told;

        Ready(boolean stops) {
            this.stops = stops;
        }

        @Override
        public void accept(Object[] told) {
            this.told = told;
            if (stops) {
                throw new Run.Stop();
            }
        }
    }

    private ObserveHost(Wire wire, Class<?> probe) {
        this.probe = probe;
        java = new JavaText(probe.getPackageName());
        getters = new Getters(wire);
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Wire wire = new Wire();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        String name = wire.readText();
        int count = wire.in.readInt();
        ProgramLoader loader = new ProgramLoader(wire);
        Thread.currentThread().setContextClassLoader(loader);
        ObserveHost host = new ObserveHost(wire, loader.loadClass(name));

        List<List<Fact>> seen = new ArrayList<>();
        for (int turn = 0; turn < 2 * count; turn++) {
            seen.add(host.observe(turn < count ? turn : 2 * count - 1 - turn));
        }
        Collections.reverse(seen.subList(count, 2 * count));
        wire.out.write(Wire.SUCCESS);
        for (List<Fact> facts : seen) {
            wire.out.writeBoolean(facts != null);
            if (facts != null) {
                wire.out.writeInt(facts.size());
                for (Fact fact : facts) {
                    fact.write(wire);
                }
            }
        }
        wire.out.flush();
    }

    /** Null if the call is not reached, or ends in an error. */
    private List<Fact> observe(int index) throws IOException, ReflectiveOperationException {
        Method method = probe.getMethod("run".concat(Integer.toString(index)), Consumer.class);
        // A test does not look at its objects before the call, so that is done in a run of its own.
        Ready before = new Ready(true);
        Ready after = new Ready(false);
        try {
            method.invoke(null, before);
        } catch (InvocationTargetException stopped) {
            if (before.told == null) {
                return null;
            }
        }
        List<Fact> earlier = objects(before.told);
        List<Fact> facts;
        try {
            Object result = method.invoke(null, after);
            facts = result(result, after.told);
        } catch (InvocationTargetException wrapper) {
            if (after.told == null || !(wrapper.getCause() instanceof Exception)) {
                return null;
            }
            facts = thrown(wrapper.getCause());
        }
        for (Fact fact : objects(after.told)) {
            boolean held = false;
            for (Fact old : earlier) {
                held |= old.saysTheSameAs(fact);
            }
            facts.add(fact.as(held ? Fact.About.UNCHANGED : Fact.About.CHANGED));
        }
        return facts;
    }

    private List<Fact> objects(Object[] told) throws IOException {
        Inspection inspection = new Inspection(java, getters);
        for (int i = 1; i < told.length; i += 3) {
            inspection.add((String) told[i], (Class<?>) told[i + 1], told[i + 2]);
        }
        return inspection.facts;
    }

    private List<Fact> result(Object result, Object[] told) throws IOException {
        Inspection inspection = new Inspection(java, getters);
        Class<?> type = (Class<?>) told[0];
        for (int i = 1; i < told.length && !type.isPrimitive(); i += 3) {
            if (result != null && result == told[i + 2]) {
                inspection.same((String) told[i], "result");
                return inspection.facts;
            }
        }
        if (type != void.class) {
            inspection.add("result", type, result);
        }
        if (inspection.facts.isEmpty() && type != void.class) {
            inspection.facts.add(new Fact(Fact.About.RESULT, "assertNotNull(", "result", "", "an object"));
        }
        return inspection.facts;
    }

    private List<Fact> thrown(Throwable thrown) {
        Class<?> type = thrown.getClass();
        while (java.name(type) == null) {
            type = type.getSuperclass();
        }
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact(Fact.About.THROWN, "", java.name(type), "", type.getSimpleName()));
        StackTraceElement[] stack = thrown.getStackTrace();
        boolean isOwn = stack.length > 0 && ProgramLoader.NAME.equals(stack[0].getClassLoaderName());
        String message = thrown.getMessage();
        String literal = message == null ? null : java.literal(message);
        if (isOwn && literal != null && !WORDED_BY_JVM.contains(type) && !quotesCause(thrown)) {
            String check = "assertEquals(".concat(literal).concat(", ");
            facts.add(new Fact(Fact.About.MESSAGE, check, "thrown.getMessage()", "", message));
        }
        return facts;
    }

    /** The cause's message may be the JDK's. */
    private static boolean quotesCause(Throwable thrown) {
        String cause = thrown.getCause() == null ? null : thrown.getCause().getMessage();
        return cause != null && thrown.getMessage().contains(cause);
    }
}
