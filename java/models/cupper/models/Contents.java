package cupper.models;

import java.util.Arrays;

/** The bytes of a file, which whoever has it open shares. */
final class Contents {
    /** An input with a byte in each character, until the bytes are first needed. */
    private String input;

    private byte[] bytes;

    Contents(String input) {
        this.input = input;
    }

    Contents(byte[] bytes) {
        this.bytes = bytes;
    }

    int size() {
        return input != null ? input.length() : bytes.length;
    }

    /** They are replaced and never changed. */
    byte[] bytes() {
        if (input != null) {
            bytes = new byte[input.length()];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) input.charAt(i);
            }
            input = null;
        }
        return bytes;
    }

    void resize(long size) {
        bytes = size == 0 ? new byte[0] : Arrays.copyOf(bytes(), checked(size));
        input = null;
    }

    void write(long at, byte[] from, int start, int count) {
        if (count > 0) {
            resize(Math.max(size(), checked(at) + (long) count));
            System.arraycopy(from, start, bytes, (int) at, count);
        }
    }

    private static int checked(long size) {
        if (size > 1 << 30) {
            throw Vm.unsupported("a file of more than 1 GiB");
        }
        return (int) size;
    }
}
