package dev.kmerge.codec;

import org.jspecify.annotations.Nullable;

/** Turns the records of one source into rows. It may keep buffers, so each thread needs its own. */
public interface RowDecoder {
    /**
     * The record's row, checked, and in the source's own schema where it has one.
     *
     * @return null where the record deletes its row
     * @throws BadRecord where it is neither
     */
    @Nullable
    Row decode(byte @Nullable [] key, byte @Nullable [] value);

    /** As {@link #decode(byte[], byte[])}, for a record whose place in its topic may tell its schema. */
    default @Nullable Row decode(int partition, long offset, byte @Nullable [] key, byte @Nullable [] value) {
        return decode(key, value);
    }

    /** For a record that deletes: what it still tells of the row, such as Debezium's {@code before}. */
    default @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        return null;
    }

    /** The record key without what may differ between two spellings of one key, such as a schema id. */
    default byte[] identity(byte[] key) {
        return key;
    }
}
