package dev.kmerge.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A position in Avro binary. Every read is checked against the end, so a claimed length is never allocated on trust. */
public final class Input {
    private final byte[] bytes;
    private int position;

    public Input(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return bytes.length - position;
    }

    public int readByte() {
        if (position >= bytes.length) {
            throw truncated();
        }
        return bytes[position++] & 0xff;
    }

    public long readLong() {
        long zigzag = readByte();
        if (zigzag > 0x7f) {
            zigzag &= 0x7f;
            int next;
            int shift = 7;
            do {
                next = readByte();
                if (shift == 63 && next > 1) {
                    throw new BadRecord("a number has more than 64 bits");
                }
                zigzag |= (long) (next & 0x7f) << shift;
                shift += 7;
            } while (next > 0x7f);
        }
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    public int readInt() {
        int start = position;
        long value = readLong();
        if (value != (int) value || position - start > 5) {
            throw new BadRecord("an int has more than 32 bits");
        }
        return (int) value;
    }

    /** The branch of a union or the symbol of an enum, of which there are {@code count}. */
    public int readIndex(int count) {
        int index = readInt();
        if (index < 0 || index >= count) {
            throw new BadRecord("it picks choice " + index + " of a union or enum that has " + count);
        }
        return index;
    }

    /** The length before a string or bytes, which the record is known to hold. */
    public int readLength() {
        int length = readInt();
        if (length < 0 || length > remaining()) {
            throw new BadRecord("it claims a length of " + length + " bytes where " + remaining() + " are left");
        }
        return length;
    }

    /** The number of items in the next block of an array or a map; 0 after the last. */
    public long readBlockCount() {
        long count = readLong();
        if (count < 0) {
            readLength();
        }
        return count == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(count);
    }

    public float readFloat() {
        return (float) LittleEndian.FLOATS.get(bytes, skip(Float.BYTES));
    }

    public double readDouble() {
        return Double.longBitsToDouble(readWord());
    }

    /** A long as {@link Output#writeSortable} wrote it. */
    public long readSortable() {
        return Long.reverseBytes(readWord()) ^ Long.MIN_VALUE;
    }

    private long readWord() {
        return (long) LittleEndian.WORDS.get(bytes, skip(Long.BYTES));
    }

    public byte[] readFixed(int size) {
        return Arrays.copyOfRange(bytes, skip(size), position);
    }

    public byte[] readBytes() {
        return readFixed(readLength());
    }

    /** Bytes as {@link Output#writeOptional} wrote them. */
    public byte @Nullable [] readOptional() {
        int length = readInt();
        return length < 0 ? null : readFixed(length);
    }

    public String readString() {
        int length = readLength();
        return new String(bytes, skip(length), length, UTF_8);
    }

    /** Steps over {@code count} bytes, and returns where they start. */
    public int skip(int count) {
        if (count > remaining()) {
            throw truncated();
        }
        position += count;
        return position - count;
    }

    private static BadRecord truncated() {
        return new BadRecord("it ends too soon");
    }
}
