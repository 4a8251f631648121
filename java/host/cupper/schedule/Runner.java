package cupper.schedule;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Condition;

/** A thread that has come to a gate of a {@link Schedule}. Written by Cupper. */
final class Runner implements Comparable<Runner> {
    private static final int LOOKS_BETWEEN_STACKS = 25;

    final Thread thread;
    /** Its number in the schedule, once that is known. */
    int number = -1;
    /** The monitor or condition that it last waited on or entered. */
    volatile Object guard;

    private final Map<Integer, Integer> counts = new HashMap<>();
    private Gates.Gate gate;
    private int times;
    /** What it gives up while it is held, if anything. */
    private Object givenUp;
    /** How many times in a row it was seen to be runnable, and where it last was. */
    private int runnable;
    private StackTraceElement[] lastStack;
    private boolean isStuck;

    Runner(Thread thread) {
        this.thread = thread;
    }

    /** How often it has come to a gate, this time included. */
    int count(int id) {
        counts.put(id, counts.getOrDefault(id, 0) + 1);
        return counts.get(id);
    }

    synchronized void stopAt(Gates.Gate gate, int times) {
        this.gate = gate;
        this.times = times;
        givenUp = gate.releases ? guard : null;
    }

    synchronized boolean isAt(Gates.Gate gate, int times) {
        return this.gate == gate && this.times == times;
    }

    synchronized boolean isHeld() {
        return gate != null;
    }

    /** A thread that sleeps will go on by itself. One that waits for a class is runnable, but stays where it is. */
    boolean isRunning() {
        Thread.State state = thread.getState();
        if (state == Thread.State.TIMED_WAITING && !isHeld()) {
            StackTraceElement[] stack = thread.getStackTrace();
            return stack.length > 0 && stack[0].getMethodName().startsWith("sleep");
        }
        runnable = state == Thread.State.RUNNABLE ? runnable + 1 : 0;
        if (runnable > 0 && runnable % LOOKS_BETWEEN_STACKS == 0) {
            StackTraceElement[] stack = thread.getStackTrace();
            isStuck = stack.length > 0 && !stack[0].isNativeMethod() && Arrays.equals(stack, lastStack);
            lastStack = stack;
        }
        return runnable > 0 && !(isStuck && runnable >= 2 * LOOKS_BETWEEN_STACKS);
    }

    synchronized void release() {
        if (gate != null && givenUp != null) {
            thread.interrupt();
        }
        gate = null;
        notifyAll();
    }

    void wakeSpuriously() {
        Object monitor = guard;
        if (monitor != null && !(monitor instanceof Condition)) {
            synchronized (monitor) {
                monitor.notifyAll();
            }
        }
    }

    /** Waits until it is released, and leaves its own interrupt as it was. */
    void hold() {
        boolean isInterrupted = givenUp == null ? holdPlainly() : holdWithoutGuard(givenUp);
        if (isInterrupted) {
            thread.interrupt();
        }
    }

    private synchronized boolean holdPlainly() {
        boolean isInterrupted = false;
        while (gate != null) {
            try {
                wait();
            } catch (InterruptedException own) {
                isInterrupted = true;
            }
        }
        return isInterrupted;
    }

    /** To the other threads it has yet to get the monitor or lock. A wake-up that it takes from one is passed on. */
    private boolean holdWithoutGuard(Object guard) {
        boolean isInterrupted = false;
        while (isHeld()) {
            try {
                if (guard instanceof Condition) {
                    ((Condition) guard).await();
                    ((Condition) guard).signal();
                } else {
                    guard.wait();
                    guard.notify();
                }
            } catch (InterruptedException ownOrRelease) {
                isInterrupted |= isHeld();
            }
        }
        Thread.interrupted();
        return isInterrupted;
    }

    /** The older first. */
    @Override
    @SuppressWarnings("deprecation")
    public int compareTo(Runner other) {
        return Long.compare(thread.getId(), other.thread.getId());
    }
}
