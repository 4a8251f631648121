package cupper.schedule;

import cupper.schedule.Gates.Out;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Inserts instructions into the {@code Code} attribute of a method, and moves all that refers to an offset. They must
 * leave the stack and the variables as they find them. Written by Cupper.
 */
final class Insertions {
    /** The length of each instruction by its opcode; 0 where that varies. */
    private static final String LENGTHS = "1111111111111111232332222211111111111111111111111111112222211111"
            + "1111111111111111111111111111111111111111111111111111111111111111"
            + "1111311111111111111111111333333333333333320011111133333335532311"
            + "3311043355";
    private static final int IINC = 0x84;
    private static final int TABLESWITCH = 0xaa;
    private static final int LOOKUPSWITCH = 0xab;
    private static final int WIDE = 0xc4;
    /** The most that inserted instructions put on the stack. */
    private static final int EXTRA_STACK = 2;

    /** Runs once, before all else. */
    final Out prologue = new Out();

    private final byte[] bytes;
    private final ByteBuffer in;
    private final int start;
    private final int code;
    private final int length;
    /** By the offset of an instruction; null between them. */
    private final Out[] before;
    private final Out[] after;
    /** For each old offset, where a jump to it leads now, and where its own instruction is. */
    private final int[] targets;
    private final int[] places;

    /** The attribute's content begins at {@code start}. */
    Insertions(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        in = ByteBuffer.wrap(bytes);
        code = start + 8;
        length = in.getInt(start + 4);
        before = new Out[length];
        after = new Out[length];
        targets = new int[length + 1];
        places = new int[length];
        for (int offset = 0; offset < length; offset += size(offset)) {
            before[offset] = new Out();
            after[offset] = new Out();
        }
    }

    boolean hasInstruction(int offset) {
        return offset < length && before[offset] != null;
    }

    int opcode(int offset) {
        return bytes[code + offset] & 0xff;
    }

    int operand(int offset) {
        return u2(code + offset + 1);
    }

    /** A jump to the instruction runs these too. */
    Out before(int offset) {
        return before[offset];
    }

    Out after(int offset) {
        return after[offset];
    }

    private int u2(int position) {
        return in.getChar(position);
    }

    /** Where the operands of a switch begin. */
    private int aligned(int offset) {
        return code + (offset + 4 & ~3);
    }

    private int size(int offset) {
        int operands = aligned(offset);
        switch (opcode(offset)) {
            case TABLESWITCH:
                return operands + 16 + 4 * (in.getInt(operands + 8) - in.getInt(operands + 4)) - code - offset;
            case LOOKUPSWITCH:
                return operands + 8 + 8 * in.getInt(operands + 4) - code - offset;
            case WIDE:
                return opcode(offset + 1) == IINC ? 6 : 4;
            default:
                return LENGTHS.charAt(opcode(offset)) - '0';
        }
    }

    private int attributes() {
        return code + length + 2 + 8 * u2(code + length);
    }

    /** The constants that name the code's own attributes. */
    List<Integer> attributeNames() {
        List<Integer> names = new ArrayList<>();
        for (int position = attributes() + 2; names.size() < u2(attributes()); position += 6 + in.getInt(position + 2)) {
            names.add(u2(position));
        }
        return names;
    }

    /** The new content. Attributes that the JVM does not read are left out. */
    Out write(List<String> attributeNames) {
        int position = padded(prologue).size();
        for (int offset = 0; offset < length; offset += size(offset)) {
            targets[offset] = position;
            places[offset] = position + padded(before[offset]).size();
            position = places[offset] + size(offset) + padded(after[offset]).size();
        }
        targets[length] = position;
        Out out = new Out().u2(u2(start) + EXTRA_STACK).u2(u2(start + 2)).u4(position).add(prologue);
        for (int offset = 0; offset < length; offset += size(offset)) {
            out.add(before[offset]).add(instruction(offset), 0, size(offset)).add(after[offset]);
        }
        out.u2(u2(code + length));
        for (int handler = code + length + 2; handler < attributes(); handler += 8) {
            out.u2(targets[u2(handler)]).u2(targets[u2(handler + 2)]).u2(targets[u2(handler + 4)]).u2(u2(handler + 6));
        }
        Out kept = new Out();
        int count = 0;
        position = attributes() + 2;
        for (String name : attributeNames) {
            Out table = table(name, position + 6);
            if (table != null) {
                kept.u2(u2(position)).u4(table.size()).add(table);
                count++;
            }
            position += 6 + in.getInt(position + 2);
        }
        return out.u2(count).add(kept);
    }

    /** With as many {@code nop}s as keep the switches aligned. */
    private static Out padded(Out inserted) {
        while (inserted.size() % 4 != 0) {
            inserted.u1(0);
        }
        return inserted;
    }

    private byte[] instruction(int offset) {
        ByteBuffer moved = ByteBuffer.allocate(size(offset)).put(bytes, code + offset, size(offset));
        int opcode = opcode(offset);
        if (opcode >= 0x99 && opcode <= 0xa8 || opcode == 0xc6 || opcode == 0xc7) {
            moved.putShort(1, (short) jump(offset, moved.getShort(1)));
        } else if (opcode == 0xc8 || opcode == 0xc9) {
            moved.putInt(1, jump(offset, moved.getInt(1)));
        } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            int first = aligned(offset) - code - offset;
            moved.putInt(first, jump(offset, moved.getInt(first)));
            for (int at = first + 12; at < moved.capacity(); at += opcode == TABLESWITCH ? 4 : 8) {
                moved.putInt(at, jump(offset, moved.getInt(at)));
            }
        }
        return moved.array();
    }

    private int jump(int offset, int distance) {
        return targets[offset + distance] - places[offset];
    }

    private Out table(String name, int position) {
        boolean isLines = name.equals("LineNumberTable");
        if (name.equals("StackMapTable")) {
            return frames(position);
        } else if (!isLines && !name.equals("LocalVariableTable")) {
            return null;
        }
        Out out = new Out().u2(u2(position));
        int rowBytes = isLines ? 4 : 10;
        for (int row = position + 2; row < position + 2 + rowBytes * u2(position); row += rowBytes) {
            int from = u2(row) == 0 ? 0 : targets[u2(row)];
            out.u2(from).u2(isLines ? u2(row + 2) : targets[u2(row) + u2(row + 2)] - from).add(bytes, row + 4, row + rowBytes);
        }
        return out;
    }

    /** JVMS 4.7.4. Each frame is written in its long form. */
    private Out frames(int position) {
        final int oneItem = 247, same = 251, full = 255;
        Out out = new Out().u2(u2(position));
        int offset = -1;
        int written = -1;
        int next = position + 2;
        for (int left = u2(position); left > 0; left--) {
            int kind = bytes[next++] & 0xff;
            boolean isShort = kind < 128;
            offset += 1 + (isShort ? kind % 64 : u2(next));
            next += isShort ? 0 : 2;
            kind = isShort ? kind < 64 ? same : oneItem : kind;
            out.u1(kind).u2(targets[offset] - written - 1);
            written = targets[offset];
            if (kind == full) {
                next = types(next + 2, u2(next), out.u2(u2(next)));
                next = types(next + 2, u2(next), out.u2(u2(next)));
            } else {
                next = types(next, kind == oneItem ? 1 : Math.max(kind - same, 0), out);
            }
        }
        return out;
    }

    private int types(int position, int count, Out out) {
        final int object = 7, uninitialised = 8;
        for (; count > 0; count--) {
            int tag = bytes[position++];
            out.u1(tag);
            if (tag == object || tag == uninitialised) {
                out.u2(tag == object ? u2(position) : places[u2(position)]);
                position += 2;
            }
        }
        return position;
    }
}
