package cupper;

import java.util.ArrayList;
import java.util.List;
import org.sosy_lab.sv_benchmarks.Verifier;

/**
 * Runs one driver on two versions of a program, and compares what a client sees.
 *
 * <p>The new version leads: it reads the inputs, and puts them in a queue with all that it shows. The old one follows, takes
 * the inputs from there and compares the rest. One runs after the other, except in a proof, which has them {@link #meet} at
 * their loops.
 */
public final class Versions {
    /** What a driver does for its version. */
    public interface Side {
        /** Makes the receiver and the arguments. */
        void prepare() throws Throwable;

        /** Returns {@code Void.TYPE} for a method without a result. */
        Object call() throws Throwable;

        /** Shows each object that the call may have changed. */
        void showOperands();

        boolean areStaticsAlike();

        /** Makes any number of later calls. */
        void probe(boolean hasThrown) throws Throwable;

        /** Whether those are all that a client can do to an object. */
        boolean isProbed(Object object);

        /** Shows what the getters and public fields of an object give; for null, the static ones. */
        void look(Object object);
    }

    /** Its message has three lines: what the old version does, what the new one does, and how a test can see that. */
    public static final class Difference extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private static final int LONGEST = 600;

        private final transient Event older;
        private final transient Event newer;

        Difference(Event older, Event newer) {
            this.older = older;
            this.newer = newer;
        }

        /** Put together only when it is asked for, which the interpreter does not do. */
        @Override
        public String getMessage() {
            boolean isLast = older.call == leader.calls;
            String text = older.describe(isLast);
            boolean isOutcome = newer.kind != Kind.CALLS && (older.kind == Kind.RETURNS || older.kind == Kind.THROWS);
            String seen = isOutcome ? "outcome" : older.kind == Kind.PRINTS ? "output" : "other";
            seen = isLast && text.length() <= LONGEST ? seen : "other";
            return String.join("\n", shorten(text), shorten(newer.describe(isLast)), seen);
        }

        private static String shorten(String text) {
            return text.length() <= LONGEST ? text : text.substring(0, LONGEST).concat("...");
        }
    }

    /** Unwinds the old version once there is a difference. */
    private static final class Abort extends Error {
        private static final long serialVersionUID = 1L;
    }

    private enum Kind { INPUT, NOTE, PREPARED, CALLS, RETURNS, THROWS, PRINTS, PRINTS_ERROR, LEAVES, ENDS }

    private static final class Event {
        final Kind kind;
        /** The type of an input, the stranger's method, or the operand that is left. */
        final String subject;
        final Object value;
        final String later = current.later;
        final int call = current.isLooking ? -1 : current.calls;
        Event next;

        Event(Kind kind, String subject, Object value) {
            this.kind = kind;
            this.subject = subject;
            this.value = value;
        }

        String describe(boolean isLast) {
            String what = switch (kind) {
                case CALLS -> String.join("", "calls ", subject, "(", ((Shown) value).partsText(), ")");
                case RETURNS -> "returns ".concat(value.toString());
                case THROWS -> "throws ".concat(subject);
                case PRINTS -> "prints ".concat(value.toString());
                case PRINTS_ERROR -> "prints to System.err ".concat(value.toString());
                case LEAVES -> String.join(" ", "leaves", subject, "as", value.toString());
                default -> "does no more";
            };
            return isLast || later == null ? what : String.join(" ", "ends so that", later, what);
        }
    }

    private static final class Run {
        final Side side;
        /** The objects that the client has, and that can change. */
        final List<Object> kept = new ArrayList<>();
        boolean isStarted;
        boolean isDone;
        boolean isPreparing;
        boolean hasThrown;
        boolean isLooking;
        String out = "";
        String err = "";
        /** The later call that is under way, and how many there have been. */
        String later;
        int calls;

        Run(Side side) {
            this.side = side;
        }
    }

    private static final int MOST_LOOKED_AT = 16;

    private static Run leader;
    private static Run follower;
    private static Run current;
    private static Event first;
    private static Event last;
    private static boolean isLater;
    private static boolean isDoubtful;
    private static boolean followerHasMet;
    private static Difference difference;

    private Versions() {}

    public static void compare(Side newer, Side older, boolean prints) {
        leader = new Run(newer);
        follower = new Run(older);
        if (prints) {
            Transcript.install();
        }
        both();
        if (isDoubtful || !newer.areStaticsAlike() || !areAlike(leader.kept.toArray(), follower.kept.toArray())) {
            isLater = true;
            both();
            if (isDoubtful || !newer.areStaticsAlike() || !areAlike(unprobed(leader), unprobed(follower))) {
                doubt();
            }
        }
        end();
    }

    private static Object[] unprobed(Run run) {
        List<Object> objects = new ArrayList<>();
        for (Object object : run.kept) {
            objects.add(run.side.isProbed(object) ? null : object);
        }
        return objects.toArray();
    }

    private static void both() {
        leader.isDone = false;
        follower.isDone = false;
        follower.isStarted = false;
        run(leader);
        if (!follower.isStarted) {
            run(follower);
        }
        if (difference != null) {
            throw difference;
        }
    }

    private static void run(Run run) {
        current = run;
        run.isStarted = true;
        begin();
        try {
            if (isLater) {
                later(run);
            } else {
                call(run);
            }
            show(Kind.ENDS, "", null);
        } catch (Throwable thrown) {
            if (difference == null) {
                throw Arbitrary.unsupported("comparing objects whose contents cannot be read without a failure");
            }
        }
        run.isDone = true;
    }

    private static void call(Run run) {
        run.isPreparing = true;
        try {
            run.side.prepare();
        } catch (Throwable thrown) {
            Arbitrary.drop();
        }
        show(Kind.PREPARED, "", null);
        run.isPreparing = false;
        run.out = "";
        run.err = "";
        Object result = null;
        try {
            result = run.side.call();
        } catch (Throwable thrown) {
            run.hasThrown = true;
            threw(thrown);
        }
        if (!run.hasThrown) {
            returned(result);
        }
        run.side.showOperands();
    }

    private static void later(Run run) throws Throwable {
        run.side.probe(run.hasThrown);
        run.isLooking = true;
        for (int i = 0; i < run.kept.size() && i < MOST_LOOKED_AT; i++) {
            run.side.look(run.kept.get(i));
        }
        run.side.look(null);
    }

    // ---- What drivers call

    public static boolean leads() {
        return current == leader;
    }

    /** The leader's input, which it has read and the follower has not. */
    public static Object share(String type, Object input) {
        if (leads()) {
            add(new Event(Kind.INPUT, type, input));
            return input;
        }
        return take(new Event(Kind.INPUT, type, null)).value;
    }

    public static int choose(int count) {
        return (Integer) share("choice", leads() ? Arbitrary.choose(count) : 0);
    }

    public static void note(int value) {
        if (leads()) {
            Arbitrary.note(value);
        }
        show(Kind.NOTE, "", Shown.of(value, current.kept));
    }

    public static boolean nondetBoolean() {
        return (Boolean) share("boolean", leads() && Verifier.nondetBoolean());
    }

    public static byte nondetByte() {
        return (Byte) share("byte", leads() ? Verifier.nondetByte() : 0);
    }

    public static char nondetChar() {
        return (Character) share("char", leads() ? Verifier.nondetChar() : 0);
    }

    public static short nondetShort() {
        return (Short) share("short", leads() ? Verifier.nondetShort() : 0);
    }

    public static int nondetInt() {
        return (Integer) share("int", leads() ? Verifier.nondetInt() : 0);
    }

    public static long nondetLong() {
        return (Long) share("long", leads() ? Verifier.nondetLong() : 0);
    }

    public static float nondetFloat() {
        return (Float) share("float", leads() ? Verifier.nondetFloat() : 0);
    }

    public static double nondetDouble() {
        return (Double) share("double", leads() ? Verifier.nondetDouble() : 0);
    }

    public static String string() {
        return (String) share("String", leads() ? Arbitrary.string(Verifier.nondetString(), Verifier.nondetBoolean()) : null);
    }

    /** For the leader, the array of primitives that it has filled; for the follower, a copy of that. */
    @SuppressWarnings("unchecked")
    public static <T> T filled(T array) {
        Object copy = share("array", leads() ? Shown.copy(array) : null);
        return leads() ? array : (T) copy;
    }

    /** The program has called a method of a stranger. */
    public static void called(int stranger, String method, Object[] arguments) {
        Shown shown = Shown.ofArguments(arguments, current.isPreparing ? new ArrayList<>() : current.kept);
        show(Kind.CALLS, method, shown);
        if (!share("stranger", stranger).equals(stranger)) {
            mismatch(new Event(Kind.CALLS, method, shown), new Event(Kind.CALLS, "another object's ".concat(method), shown));
        }
    }

    /** A later call, or a look at an object, is about to be made. */
    public static void next(String call) {
        current.later = call;
        current.calls += current.isLooking ? 0 : 1;
    }

    public static void returned(Object result) {
        show(Kind.RETURNS, "", Shown.of(result, current.kept));
        printed();
    }

    public static void threw(Throwable thrown) {
        show(Kind.THROWS, Shown.nameOf(thrown.getClass()), null);
        printed();
    }

    public static void leaves(String operand, Object value) {
        show(Kind.LEAVES, operand, Shown.of(value, current.kept));
    }

    static void print(boolean isError, String text) {
        if (isError) {
            current.err = current.err.concat(text);
        } else {
            current.out = current.out.concat(text);
        }
    }

    private static void printed() {
        show(Kind.PRINTS, "", Shown.of(current.out, current.kept));
        show(Kind.PRINTS_ERROR, "", Shown.of(current.err, current.kept));
        current.out = "";
        current.err = "";
        current.later = null;
    }

    // ---- The queue

    private static void show(Kind kind, String subject, Shown shown) {
        Event own = new Event(kind, subject, shown);
        if (leads()) {
            add(own);
            return;
        }
        Event other = take(own);
        Shown.Likeness likeness = shown == null ? Shown.Likeness.SAME : shown.compare((Shown) other.value);
        if (likeness == Shown.Likeness.DIFFERENT) {
            mismatch(own, other);
        }
        isDoubtful |= likeness == Shown.Likeness.DOUBTFUL && !current.isPreparing;
    }

    private static void add(Event event) {
        if (last == null) {
            first = event;
        } else {
            last.next = event;
        }
        last = event;
    }

    /** The leader's event in the place of the follower's own. */
    private static Event take(Event own) {
        if (difference != null) {
            throw new Abort();
        }
        while (first == null && !leader.isDone) {
            turn();
        }
        Event other = first;
        first = other.next;
        last = first == null ? null : last;
        if (other.kind != own.kind || !other.subject.equals(own.subject)) {
            mismatch(own, other);
        }
        return other;
    }

    /** What differs in an earlier call is that method's difference. Two looks may be at objects that do not correspond. */
    private static void mismatch(Event own, Event other) {
        if (current.isPreparing) {
            Arbitrary.drop();
        } else if (current.isLooking && (isDoubtful || own.later == null || !own.later.equals(other.later))) {
            doubt();
        }
        difference = new Difference(own, other);
        differ(difference);
        throw new Abort();
    }

    private static void doubt() {
        throw Arbitrary.unsupported("proving that objects which are built differently behave alike in all later calls");
    }

    // ---- Lockstep

    /** A proof calls this at each loop head. It cuts the path once the other version is at one too, or cannot get to one. */
    private static void meet() {
        if (!leads()) {
            cut();
            followerHasMet = true;
            if (!leader.isDone) {
                turn();
            }
            return;
        }
        if (!follower.isDone) {
            turn();
        }
        if (!followerHasMet) {
            cut();
        }
        followerHasMet = false;
    }

    /** Lets the other version run, until that calls this or ends. */
    private static void turn() {
        Run own = current;
        current = leads() ? follower : leader;
        if (current.isStarted) {
            swap();
        } else {
            run(current);
        }
        current = own;
    }

    // ---- What only the interpreter does

    /** Exchanges the two parts of the stack that each begin with a frame of {@link #run}. */
    private static void swap() {}

    private static void resume() {}

    private static void cut() {}

    /** Has both versions draw the same identity hashes. */
    private static void begin() {}

    /** Ends the path as unknown if the versions may have left the world in different states. */
    private static void end() {}

    /** Ends the path as a violation. */
    private static void differ(Difference difference) {}

    /** Whether the objects are built alike, field by field, so that only other methods can tell them apart. */
    private static boolean areAlike(Object[] newer, Object[] older) {
        return false;
    }

    public static boolean isStaticAlike(String type, String field) {
        return false;
    }
}
