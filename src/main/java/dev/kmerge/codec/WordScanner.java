package dev.kmerge.codec;

import static dev.kmerge.codec.LittleEndian.WORDS;

/** Measures short Avro values eight bytes at a time, since a loop over single bytes mispredicts at the end of each. */
final class WordScanner {
    static final int UNSURE = -1;

    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private WordScanner() {}

    /** The number at {@code at} if it is one byte long and not negative; else the largest int. */
    static int smallNumber(byte[] bytes, int at) {
        return at < bytes.length && (bytes[at] & 0x81) == 0 ? bytes[at] >> 1 : Integer.MAX_VALUE;
    }

    /** The end of a number of at most {@code longest} bytes, which may lie past the last. */
    static int endOfNumber(byte[] bytes, int at, int longest) {
        int length = (Long.numberOfTrailingZeros(~word(bytes, at) & HIGH_BITS) >> 3) + 1;
        return length <= longest ? at + length : UNSURE;
    }

    /** The end of a string of under 64 ASCII characters. */
    static int endOfAscii(byte[] bytes, int at) {
        int length = smallNumber(bytes, at);
        return length < bytes.length - at && isAscii(bytes, at, at + 1 + length) ? at + 1 + length : UNSURE;
    }

    /** Whether the bytes from {@code start} up to {@code end} are surely ASCII. */
    static boolean isAscii(byte[] bytes, int start, int end) {
        int from = start;
        long seen = 0;
        for (; end - from > Long.BYTES; from += Long.BYTES) {
            seen |= word(bytes, from);
        }
        seen |= word(bytes, from) << (Byte.SIZE * (Long.BYTES - (end - from)));
        return (seen & HIGH_BITS) == 0;
    }

    /** Eight bytes, the first in the lowest bits. Past the end they are zeros, or all ones in a shorter array. */
    private static long word(byte[] bytes, int at) {
        int last = bytes.length - Long.BYTES;
        if (at <= last) {
            return (long) WORDS.get(bytes, at);
        }
        return last < 0 || at >= bytes.length ? -1 : (long) WORDS.get(bytes, last) >>> (Byte.SIZE * (at - last));
    }
}
