package cupper.models;

import java.util.Arrays;

/** Memory outside the heap. The upper half of an address is the place of its block, which {@code memory.rs} reads. */
final class Memory {
    private static final int BYTE_ARRAY_BASE = 16;

    /** The first is null, so no address is zero. */
    private static byte[][] blocks = {null};

    private Memory() {}

    static long allocate(Object unsafe, long size) {
        if (size > Integer.MAX_VALUE - Long.BYTES) {
            throw Vm.unsupported("a block of more than 2 GiB outside the heap");
        }
        byte[] block = new byte[(int) size];
        // The JDK clears what it allocates for itself.
        if (Vm.calledByProgram().getName().equals("sun.misc.Unsafe")) {
            for (int i = 0; i < block.length; i++) {
                block[i] = (byte) Vm.anyInt();
            }
        }
        blocks = Arrays.copyOf(blocks, blocks.length + 1);
        blocks[blocks.length - 1] = block;
        return (long) (blocks.length - 1) << 32;
    }

    static void free(Object unsafe, long address) {
        block(address, 0);
        if ((int) address != 0) {
            throw undefined();
        }
        blocks[(int) (address >>> 32)] = null;
    }

    static void fill(Object unsafe, Object base, long offset, long size, byte value) {
        if (base != null) {
            long from = offset - BYTE_ARRAY_BASE;
            if (!(base instanceof byte[] bytes) || from < 0 || size > bytes.length - from) {
                throw undefined();
            }
            Arrays.fill(bytes, (int) from, (int) (from + size), value);
        } else if (value != 0 || Vm.calledByProgram() != java.nio.ByteBuffer.class) {
            Arrays.fill(block(offset, size), (int) offset, (int) (offset + size), value);
        }
    }

    private static byte[] block(long address, long size) {
        long place = address >>> 32;
        byte[] block = place < blocks.length ? blocks[(int) place] : null;
        if (block == null || size > block.length - (address & 0xFFFF_FFFFL)) {
            throw undefined();
        }
        return block;
    }

    private static Error undefined() {
        return Vm.unsupported("an access through Unsafe that leaves its field, array or block");
    }
}
