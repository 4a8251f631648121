package cupper.models;

/** The natives of {@code CRC32} (RFC 1952) and {@code Adler32} (RFC 1950). Neither branches on its data. */
final class Checksums {
    private static final int POLYNOMIAL = 0xEDB88320;
    private static final int PRIME = 65521;

    private Checksums() {}

    static int crc(int sum, int data) {
        int bits = ~sum ^ data & 0xFF;
        for (int i = 0; i < 8; i++) {
            bits = bits >>> 1 ^ POLYNOMIAL & -(bits & 1);
        }
        return ~bits;
    }

    static int crcOfBytes(int sum, byte[] data, int from, int count) {
        for (int i = 0; i < count; i++) {
            sum = crc(sum, data[from + i]);
        }
        return sum;
    }

    static int adler(int sum, int data) {
        int low = ((sum & 0xFFFF) + (data & 0xFF)) % PRIME;
        return ((sum >>> 16) + low) % PRIME << 16 | low;
    }

    static int adlerOfBytes(int sum, byte[] data, int from, int count) {
        for (int i = 0; i < count; i++) {
            sum = adler(sum, data[from + i]);
        }
        return sum;
    }
}
