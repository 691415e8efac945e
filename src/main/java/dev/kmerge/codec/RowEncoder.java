package dev.kmerge.codec;

/** Turns rows into the values of one topic. It may keep buffers, so each thread needs its own. */
public interface RowEncoder {
    /** A new array with the row that {@code avro} holds. */
    byte[] encode(RowSchema rowSchema, Output avro);
}
