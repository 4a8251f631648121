package cupper.schedule;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Puts the gates of a {@link Schedule} into class files. It needs nothing but the JDK, since emitted tests use it too.
 * Written by Cupper.
 */
final class Gates {
    private static final int SYNCHRONIZED = 0x20;
    private static final int STATIC = 0x8;
    /** The first version of class files whose {@code ldc} loads a class. */
    private static final int JAVA_5 = 49;
    /** The size of each kind of constant, by its tag; text has its own. */
    private static final int[] CONSTANT_BYTES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    /** No two schedules share an id, so a thread that an earlier one has left behind is held by none. */
    private static final AtomicInteger IDS = new AtomicInteger();

    private final List<Gate> gates = new ArrayList<>();

    static final class Gate {
        final int id = IDS.getAndIncrement() & Short.MAX_VALUE;
        String side;
        int offset;
        String className;
        String method;
        /** Whether a thread has just got a monitor or lock there, which it must not keep while it is held. */
        volatile boolean releases;
    }

    Gate add(String side, int offset, String className, String method) {
        for (Gate gate : gates) {
            if (gate.side.equals(side) && gate.offset == offset && gate.className.equals(className) && gate.method.equals(method)) {
                return gate;
            }
        }
        Gate gate = new Gate();
        gate.side = side;
        gate.offset = offset;
        gate.className = className;
        gate.method = method;
        gates.add(gate);
        return gate;
    }

    byte[] instrument(String className, byte[] bytes) {
        List<Gate> own = new ArrayList<>();
        for (Gate gate : gates) {
            if (gate.className.equals(className)) {
                own.add(gate);
            }
        }
        return own.isEmpty() ? bytes : new Rewriter(bytes, own).rewrite();
    }

    /** Bytes in the order of class files. */
    static final class Out extends ByteArrayOutputStream {
        Out u1(int... values) {
            for (int value : values) {
                write(value);
            }
            return this;
        }

        Out u2(int value) {
            return u1(value >> 8, value);
        }

        Out u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Out add(byte[] bytes, int from, int to) {
            write(bytes, from, to - from);
            return this;
        }

        Out add(Out other) {
            return add(other.buf, 0, other.count);
        }
    }

    private static final class Rewriter {
        private final byte[] bytes;
        private final ByteBuffer in;
        private final List<Gate> gates;
        private final Out added = new Out();
        /** Where each constant begins, after its tag. */
        private final int[] pool;
        private int poolSize;
        private int thisClass;
        private int at;
        private int guardedBy;
        private int throwing;

        Rewriter(byte[] bytes, List<Gate> gates) {
            this.bytes = bytes;
            this.gates = gates;
            in = ByteBuffer.wrap(bytes);
            poolSize = u2(8);
            pool = new int[poolSize];
        }

        private int u2(int position) {
            return in.getChar(position);
        }

        private String text(int index) {
            return new String(bytes, pool[index] + 2, u2(pool[index]), StandardCharsets.UTF_8);
        }

        byte[] rewrite() {
            int position = 10;
            for (int index = 1; index < pool.length; index++) {
                int tag = bytes[position++];
                pool[index] = position;
                position += tag == 1 ? 2 + u2(position) : CONSTANT_BYTES[tag];
                index += CONSTANT_BYTES[tag] == Long.BYTES ? 1 : 0;
            }
            int poolEnd = position;
            thisClass = u2(position + 2);
            at = hook("at", "(I)V");
            guardedBy = hook("guardedBy", "(Ljava/lang/Object;)V");
            throwing = hook("throwing", "(Ljava/lang/Object;)V");
            position += 8 + 2 * u2(position + 6);
            Out rest = new Out().add(bytes, poolEnd, position);
            position = members(members(position, rest), rest);
            rest.add(bytes, position, bytes.length);
            return new Out().add(bytes, 0, 8).u2(poolSize).add(bytes, 10, poolEnd).add(added).add(rest).toByteArray();
        }

        /** Adds the constants for a method of {@link Schedule}, and returns the index of the last. */
        private int hook(String name, String descriptor) {
            for (String text : new String[] {"cupper/schedule/Schedule", name, descriptor}) {
                added.u1(1).u2(text.length()).add(text.getBytes(StandardCharsets.UTF_8), 0, text.length());
            }
            added.u1(7).u2(poolSize).u1(12).u2(poolSize + 1).u2(poolSize + 2).u1(10).u2(poolSize + 3).u2(poolSize + 4);
            poolSize += 6;
            return poolSize - 1;
        }

        /** Copies the fields or the methods, and returns where they end. */
        private int members(int position, Out out) {
            int count = u2(position);
            out.u2(count);
            for (position += 2; count > 0; count--) {
                int member = position;
                out.add(bytes, member, position += 8);
                for (int attributes = u2(member + 6); attributes > 0; attributes--) {
                    int end = position + 6 + in.getInt(position + 2);
                    Out code = text(u2(position)).equals("Code") ? code(member, position + 6) : null;
                    if (code == null) {
                        out.add(bytes, position, end);
                    } else {
                        out.u2(u2(position)).u4(code.size()).add(code);
                    }
                    position = end;
                }
            }
            return position;
        }

        /** Null if the method has no gate. */
        private Out code(int method, int start) {
            Insertions insertions = null;
            for (Gate gate : gates) {
                if (gate.method.equals(text(u2(method + 2)).concat(text(u2(method + 4))))) {
                    insertions = insertions == null ? new Insertions(bytes, start) : insertions;
                    if (insertions.hasInstruction(gate.offset)) {
                        insert(gate, u2(method), insertions);
                    }
                }
            }
            if (insertions == null) {
                return null;
            }
            List<String> names = new ArrayList<>();
            for (int name : insertions.attributeNames()) {
                names.add(text(name));
            }
            return insertions.write(names);
        }

        private void insert(Gate gate, int flags, Insertions insertions) {
            final int aload0 = 0x2a, ldcW = 0x13, sipush = 0x11, dup = 0x59, dupX2 = 0x5b, dup2X1 = 0x5d, pop2 = 0x58;
            final int invokestatic = 0xb8, athrow = 0xbf;
            Out call = new Out().u1(sipush).u2(gate.id).u1(invokestatic).u2(at);
            if (gate.side.equals("throw")) {
                if (insertions.opcode(gate.offset) == athrow) {
                    insertions.before(gate.offset).u1(dup, invokestatic).u2(throwing);
                }
            } else if (gate.side.equals("before")) {
                insertions.before(gate.offset).add(call);
            } else if (gate.side.equals("enter")) {
                gate.releases = (flags & SYNCHRONIZED) != 0 && ((flags & STATIC) == 0 || u2(6) >= JAVA_5);
                if (gate.releases) {
                    Out guard = (flags & STATIC) == 0 ? new Out().u1(aload0) : new Out().u1(ldcW).u2(thisClass);
                    insertions.prologue.add(guard).u1(invokestatic).u2(guardedBy);
                }
                insertions.prologue.add(call);
            } else {
                String waits = waitCalledBy(insertions, gate.offset);
                gate.releases = waits != null;
                if (gate.releases) {
                    Out guard = waits.startsWith("()") ? new Out().u1(dup) : new Out().u1(dup2X1, pop2, dupX2);
                    insertions.before(gate.offset).add(guard).u1(invokestatic).u2(guardedBy);
                }
                insertions.after(gate.offset).add(call);
            }
        }

        /** The descriptor of what an instruction calls, if that is a wait with at most a long for an argument. */
        private String waitCalledBy(Insertions code, int offset) {
            final int invokevirtual = 0xb6, invokeinterface = 0xb9;
            if (code.opcode(offset) != invokevirtual && code.opcode(offset) != invokeinterface) {
                return null;
            }
            int member = pool[code.operand(offset)];
            int nameAndType = pool[u2(member + 2)];
            String name = text(u2(nameAndType));
            String descriptor = text(u2(nameAndType + 2));
            boolean waits = name.equals("wait") || name.startsWith("await") && text(u2(pool[u2(member)])).endsWith("/Condition");
            return waits && (descriptor.startsWith("()") || descriptor.startsWith("(J)")) ? descriptor : null;
        }
    }
}
