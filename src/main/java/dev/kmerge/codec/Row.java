package dev.kmerge.codec;

import org.jspecify.annotations.Nullable;

/** One record in Avro binary, from {@link #start} to the end of {@link #bytes}. */
public final class Row {
    private final RowSchema rowSchema;
    private final byte[] bytes;
    private final int start;
    private int @Nullable [] offsets;

    Row(RowSchema rowSchema, byte[] bytes, int start, int @Nullable [] offsets) {
        this.rowSchema = rowSchema;
        this.bytes = bytes;
        this.start = start;
        this.offsets = offsets;
    }

    public RowSchema rowSchema() {
        return rowSchema;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    /** Where a field starts in {@link #bytes}. The field after the last starts at the end. */
    public int offsetOf(int field) {
        if (offsets == null || field >= offsets.length) {
            offsets = rowSchema.locate(bytes, start);
        }
        return offsets[field];
    }

    /** A row of {@code wider} whose {@code longer} bytes begin with this row's. The fields located here stay located. */
    public Row extendedTo(RowSchema wider, byte[] longer) {
        int[] known = offsets;
        if (known != null && start > 0) {
            known = known.clone();
            for (int field = 0; field < known.length; field++) {
                known[field] -= start;
            }
        }
        return new Row(wider, longer, 0, known);
    }

    /** The same bytes as a row of a row schema with the same binary layout. */
    Row as(RowSchema alike) {
        return new Row(alike, bytes, start, offsets);
    }

    public Input at(int field) {
        return new Input(bytes, offsetOf(field));
    }
}
