package cupper.schedule;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes threads take turns in a given order, by holding each at gates in the program's classes. Written by Cupper.
 *
 * <p>It is given as lines, in which threads have numbers and the first is 0:
 *
 * <ul>
 *   <li>{@code start UNTIL}: the first turn, that of thread 0.
 *   <li>{@code run THREAD OLDER RIVALS UNTIL TIMES SIDE OFFSET CLASS METHOD}: the next turn. Its thread is held the
 *       TIMES-th time that it gets to the gate, which is on {@code enter}ing the method, or {@code before} or {@code
 *       after} an instruction. At its first gate a thread is one of so many RIVALS, of which so many are OLDER. The turn
 *       lasts UNTIL the thread is {@code held} again, has {@code ended}, or is {@code resting} in any way; or it
 *       {@code never} begins. With {@code wake} for {@code run}, a spurious wake-up comes first.
 *   <li>{@code throw OFFSET CLASS METHOD}: the instruction that throws the failure.
 *   <li>{@code stuck THREAD}: one of those that are deadlocked in the end.
 * </ul>
 */
public final class Schedule {
    /** How following a schedule has ended. */
    public enum Result {
        FOLLOWED,
        DEADLOCKED,
        LOST
    }

    /** A turn is lost once no thread has run for so long, or it has taken so long in all. */
    private static final long IDLE_MILLIS = 1_500;
    private static final long TURN_MILLIS = 6_000;
    /** For how long threads must be seen to rest, and to be deadlocked. */
    private static final long RESTING_MILLIS = 10;
    private static final long STUCK_MILLIS = 50;
    /** A pool's worker may never come to the gate at which a rival is expected. */
    private static final long RIVALS_MILLIS = 300;

    private static volatile Schedule current;

    private final List<Turn> turns = new ArrayList<>();
    private final List<Integer> stuck = new ArrayList<>();
    private final Gates gates = new Gates();
    private final Map<Thread, Runner> runners = new IdentityHashMap<>();
    private final Map<Integer, Runner> numbered = new HashMap<>();
    private String firstUntil;
    private boolean isInLastTurn;
    private boolean isStopped;
    private Throwable thrown;

    private static final class Turn {
        boolean wakes;
        int thread;
        int older;
        int rivals;
        String until;
        int times;
        Gates.Gate gate;
        boolean isFirst;
        boolean hasBegun;
    }

    public Schedule(List<String> lines) {
        for (String line : lines) {
            String[] words = line.split(" ", line.startsWith("throw") ? 4 : 10);
            if (words[0].equals("start")) {
                firstUntil = words[1];
            } else if (words[0].equals("stuck")) {
                stuck.add(Integer.parseInt(words[1]));
            } else if (words[0].equals("throw")) {
                gates.add("throw", Integer.parseInt(words[1]), words[2], words[3]);
            } else {
                add(words);
            }
        }
        current = this;
    }

    private void add(String[] words) {
        Turn turn = new Turn();
        turn.wakes = words[0].equals("wake");
        turn.thread = Integer.parseInt(words[1]);
        turn.older = Integer.parseInt(words[2]);
        turn.rivals = Integer.parseInt(words[3]);
        turn.until = words[4];
        turn.times = Integer.parseInt(words[5]);
        turn.gate = gates.add(words[6], Integer.parseInt(words[7]), words[8], words[9]);
        turn.isFirst = turn.thread != 0 && next(turn.thread) == null;
        turns.add(turn);
    }

    /** A class file with the gates that belong in it. */
    public byte[] instrument(String className, byte[] bytes) {
        return gates.instrument(className, bytes);
    }

    /** Called at each gate. */
    public static void at(int gate) {
        Schedule schedule = current;
        Runner runner = schedule.arrive(gate);
        if (runner != null) {
            runner.hold();
        }
    }

    /** Called with the monitor or condition that the thread may give up at its next gate. */
    public static void guardedBy(Object guard) {
        current.runner().guard = guard;
    }

    /** Called with what is about to be thrown at the place of the failure. */
    public static void throwing(Object throwable) {
        if (current.isInLastTurn()) {
            current.stop((Throwable) throwable);
        }
    }

    public synchronized boolean isInLastTurn() {
        return isInLastTurn;
    }

    /** Ends {@link #follow}, because the run has failed with this, or with null for another cause. */
    public synchronized void stop(Throwable failure) {
        thrown = isStopped ? thrown : failure;
        isStopped = true;
    }

    public synchronized Throwable thrown() {
        return thrown;
    }

    private synchronized Runner runner() {
        Runner runner = runners.get(Thread.currentThread());
        if (runner == null) {
            runner = new Runner(Thread.currentThread());
            runners.put(runner.thread, runner);
        }
        return runner;
    }

    private Turn next(int thread) {
        for (Turn turn : turns) {
            if (turn.thread == thread && !turn.hasBegun) {
                return turn;
            }
        }
        return null;
    }

    /** The current thread, if it is to be held. */
    private synchronized Runner arrive(int gate) {
        Runner runner = runner();
        int times = runner.count(gate);
        for (Turn turn : turns) {
            boolean isCandidate = runner.number < 0 ? turn.isFirst && !turn.hasBegun : turn == next(runner.number);
            if (turn.gate.id == gate && turn.times == times && isCandidate) {
                runner.stopAt(turn.gate, times);
                return runner;
            }
        }
        return null;
    }

    /** Starts the first thread, and lets the threads take their turns. */
    public Result follow(Thread first) throws InterruptedException {
        Runner runner = new Runner(first);
        List<Turn> taken = new ArrayList<>();
        synchronized (this) {
            runners.put(first, runner);
            name(runner, 0);
            for (Turn turn : turns) {
                if (!turn.until.equals("never")) {
                    taken.add(turn);
                }
            }
            isInLastTurn = taken.isEmpty();
        }
        first.start();
        String until = firstUntil;
        for (Turn turn : taken) {
            if (!await(runner, until) || (runner = begin(turn, turn == taken.get(taken.size() - 1))) == null) {
                return Result.LOST;
            }
            until = turn.until;
        }
        if (stuck.isEmpty()) {
            await(runner, "stopped");
            return Result.FOLLOWED;
        }
        return await(runner, until) ? awaitDeadlock() : Result.LOST;
    }

    private void name(Runner runner, int number) {
        runner.number = number;
        numbered.put(number, runner);
    }

    /** Lets a turn's thread through its gate once it is there. Null if it does not come. */
    private Runner begin(Turn turn, boolean isLast) throws InterruptedException {
        Runner runner = turn.isFirst ? identify(turn) : numbered.get(turn.thread);
        if (runner != null && turn.wakes) {
            runner.wakeSpuriously();
        }
        if (runner == null || !await(runner, "held")) {
            return null;
        }
        synchronized (this) {
            turn.hasBegun = true;
            isInLastTurn |= isLast;
            runner.release();
        }
        return runner;
    }

    private Runner identify(Turn turn) throws InterruptedException {
        for (Timer timer = new Timer(); timer.tick(isAnyRunning()); ) {
            synchronized (this) {
                List<Runner> rivals = new ArrayList<>();
                for (Runner runner : runners.values()) {
                    if (runner.number < 0 && runner.isAt(turn.gate, turn.times)) {
                        rivals.add(runner);
                    }
                }
                if (rivals.size() >= turn.rivals || !rivals.isEmpty() && timer.elapsed() > RIVALS_MILLIS) {
                    Collections.sort(rivals);
                    Runner runner = rivals.get(Math.min(turn.older, rivals.size() - 1));
                    name(runner, turn.thread);
                    return runner;
                }
            }
        }
        return null;
    }

    private boolean await(Runner runner, String until) throws InterruptedException {
        Timer timer = new Timer();
        do {
            boolean isResting = until.equals("resting") && timer.idle() >= RESTING_MILLIS;
            boolean mayEnd = until.equals("ended") || until.equals("resting");
            if (isResting || mayEnd && !runner.thread.isAlive() || runner.isHeld() && !until.equals("stopped")) {
                return true;
            }
        } while (timer.tick(isAnyRunning()));
        return false;
    }

    private synchronized boolean isAnyRunning() {
        for (Runner runner : runners.values()) {
            if (runner.isRunning()) {
                return true;
            }
        }
        return false;
    }

    /** Opens every gate. The threads that were held there must then block by themselves. */
    private Result awaitDeadlock() throws InterruptedException {
        for (Turn turn : turns) {
            if (!turn.hasBegun && turn.isFirst && stuck.contains(turn.thread) && identify(turn) == null) {
                return Result.LOST;
            }
        }
        synchronized (this) {
            for (Turn turn : turns) {
                turn.hasBegun = true;
            }
            for (Runner runner : runners.values()) {
                runner.release();
            }
        }
        List<Object> before = null;
        for (Timer timer = new Timer(); timer.idle() < STUCK_MILLIS; ) {
            // A thread that waits for a class counts as runnable, so the stacks are compared.
            List<Object> now = new ArrayList<>();
            for (int number : stuck) {
                Runner runner = numbered.get(number);
                if (runner == null || !runner.thread.isAlive()) {
                    return runner == null ? Result.LOST : Result.FOLLOWED;
                }
                Collections.addAll(now, (Object[]) runner.thread.getStackTrace());
                now.add(runner.isHeld() || runner.thread.getState() == Thread.State.TIMED_WAITING ? new Object() : "");
            }
            if (!timer.tick(!now.equals(before))) {
                return Result.LOST;
            }
            before = now;
        }
        return Result.DEADLOCKED;
    }

    /** Counts in pauses of a millisecond, so that it waits longer on a busy machine. */
    private final class Timer {
        private final long began = System.nanoTime();
        private long idle;

        long idle() {
            return idle;
        }

        long elapsed() {
            return (System.nanoTime() - began) / 1_000_000;
        }

        /** Pauses, and is false once it is time to give up. */
        boolean tick(boolean isBusy) throws InterruptedException {
            idle = isBusy ? 0 : idle + 1;
            Thread.sleep(1);
            synchronized (Schedule.this) {
                return !isStopped && idle < IDLE_MILLIS && elapsed() < TURN_MILLIS;
            }
        }
    }
}
