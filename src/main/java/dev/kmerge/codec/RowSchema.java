package dev.kmerge.codec;

import org.apache.avro.Schema;

/**
 * A record schema, made ready for rows. One schema has one row schema in a {@link RowSchemas}, so row schemas compare
 * by identity.
 */
public final class RowSchema {
    private final Schema schema;
    private final long id;
    private final AvroSkipper skipper;
    private final int width;

    RowSchema(Schema schema, long id) {
        this.schema = schema;
        this.id = id;
        this.skipper = AvroSkipper.of(schema);
        this.width = schema.getFields().size();
    }

    public Schema schema() {
        return schema;
    }

    /** The fingerprint that stands for the schema beside a stored row. */
    public long id() {
        return id;
    }

    /** The row that runs from {@code start} to the end of {@code bytes}, checked throughout. */
    public Row check(byte[] bytes, int start) {
        return new Row(this, bytes, start, locate(bytes, start));
    }

    /** A row that kmerge wrote or has checked before. Its fields are located when first needed. */
    public Row trust(byte[] bytes, int start) {
        return new Row(this, bytes, start, null);
    }

    /** Where each field starts, and after them where the row ends. */
    int[] locate(byte[] bytes, int start) {
        int end = start;
        int[] offsets = new int[width + 1];
        int field = 0;
        try {
            for (; field < width; field++) {
                offsets[field] = end;
                end = skipper.field(field).endOf(bytes, end);
            }
        } catch (BadRecord e) {
            throw new BadRecord("in column '" + schema.getFields().get(field).name() + "', " + e.cause());
        }
        if (end < bytes.length) {
            throw new BadRecord("it goes on for " + (bytes.length - end) + " bytes after its last column");
        }
        offsets[width] = bytes.length;
        return offsets;
    }
}
