package dev.kmerge.codec;

import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Confluent's framing: a zero, the schema's id in four bytes, then Avro binary. */
final class Frame {
    static final int SIZE = 5;

    private Frame() {}

    static boolean begins(byte[] bytes) {
        return bytes.length >= SIZE && bytes[0] == 0;
    }

    static int idOf(byte[] bytes) {
        if (!begins(bytes)) {
            throw new BadRecord("it does not start with a zero and a schema id");
        }
        return Ints.fromBytes(bytes[1], bytes[2], bytes[3], bytes[4]);
    }

    static byte[] header(int id) {
        return ByteBuffer.allocate(SIZE).putInt(1, id).array();
    }

    static byte[] wrap(byte[] header, Output avro) {
        byte[] value = Arrays.copyOf(header, SIZE + avro.size());
        System.arraycopy(avro.bytes(), 0, value, SIZE, avro.size());
        return value;
    }
}
