package dev.kmerge.codec;

import org.jspecify.annotations.Nullable;

/** One record in Avro binary, from {@link #start} to the end of {@link #bytes}. */
public final class Row {
    private final Shape shape;
    private final byte[] bytes;
    private final int start;
    private int @Nullable [] offsets;

    Row(Shape shape, byte[] bytes, int start, int @Nullable [] offsets) {
        this.shape = shape;
        this.bytes = bytes;
        this.start = start;
        this.offsets = offsets;
    }

    public Shape shape() {
        return shape;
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
            offsets = shape.locate(bytes, start);
        }
        return offsets[field];
    }

    /** A row of {@code wider} whose {@code longer} bytes begin with this row's. The fields located here stay located. */
    public Row extendedTo(Shape wider, byte[] longer) {
        int[] known = offsets;
        if (known != null && start > 0) {
            known = known.clone();
            for (int field = 0; field < known.length; field++) {
                known[field] -= start;
            }
        }
        return new Row(wider, longer, 0, known);
    }

    /** The same bytes as a row of a shape with the same binary layout. */
    Row as(Shape alike) {
        return new Row(alike, bytes, start, offsets);
    }

    public Input at(int field) {
        return new Input(bytes, offsetOf(field));
    }
}
