package dev.kmerge.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing buffer of Avro binary, meant to be cleared and used again. */
public final class Output {
    private byte[] bytes;
    private int size;

    public Output() {
        this(64);
    }

    public Output(int capacity) {
        bytes = new byte[capacity];
    }

    /** The buffer itself, of which the first {@link #size} bytes count. */
    public byte[] bytes() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public Output clear() {
        size = 0;
        return this;
    }

    /** Drops all but the first {@code count} bytes. */
    public Output truncate(int count) {
        size = count;
        return this;
    }

    /** Adds {@code count} bytes for the caller to fill in, and returns where they start in {@link #bytes}. */
    public int extend(int count) {
        reserve(count);
        size += count;
        return size - count;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    public Output writeByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    /** An int or a long: Avro writes both alike. */
    public Output writeLong(long value) {
        reserve(10);
        long zigzag = (value << 1) ^ (value >> 63);
        while ((zigzag & ~0x7fL) != 0) {
            bytes[size++] = (byte) (zigzag | 0x80);
            zigzag >>>= 7;
        }
        bytes[size++] = (byte) zigzag;
        return this;
    }

    public Output writeFloat(float value) {
        int start = extend(Float.BYTES);
        LittleEndian.FLOATS.set(bytes, start, value);
        return this;
    }

    public Output writeDouble(double value) {
        return writeWord(Double.doubleToRawLongBits(value));
    }

    /** Eight bytes that sort as the numbers do, for the keys of a store. */
    public Output writeSortable(long value) {
        return writeWord(Long.reverseBytes(value ^ Long.MIN_VALUE));
    }

    private Output writeWord(long bits) {
        int start = extend(Long.BYTES);
        LittleEndian.WORDS.set(bytes, start, bits);
        return this;
    }

    public Output writeFixed(byte[] source) {
        return writeFixed(source, 0, source.length);
    }

    public Output writeFixed(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
        return this;
    }

    public Output writeBytes(byte[] source) {
        return writeLong(source.length).writeFixed(source);
    }

    /** Bytes after their length, or a length of -1 for null. */
    public Output writeOptional(byte @Nullable [] source) {
        return source == null ? writeLong(-1) : writeBytes(source);
    }

    public Output writeString(String text) {
        return writeBytes(text.getBytes(UTF_8));
    }

    private void reserve(int count) {
        if (count > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + count));
        }
    }
}
