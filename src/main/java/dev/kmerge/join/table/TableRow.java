package dev.kmerge.join.table;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.StoredFormat;
import org.jspecify.annotations.Nullable;

/** A row of a table as the index stores it, with what a join has worked out from it so far. */
public final class TableRow {
    private static final int OVERHEAD_BYTES = 120;

    final byte[] id;
    final byte[] stored;

    /** The next row with the same key, in a {@link KeyedTable}. */
    @Nullable
    TableRow next;

    /** Whether it was looked up since the cache last made room. */
    boolean isUsed;

    /** Whether it is on record as having matched, for a right or outer join. */
    private boolean hasMatched;

    private @Nullable RowSchema rowSchema;
    private byte @Nullable [] tail;
    private @Nullable Row row;

    public TableRow(byte[] id, byte[] stored) {
        this.id = id;
        this.stored = stored;
    }

    /** The value that the index holds for a row: its source's own bytes, so that other columns need no rebuild. */
    public static byte[] store(RecordPosition written, long rowSchemaId, Row row) {
        Output out = written.write(StoredFormat.begin(new Output(row.bytes().length + 96)));
        return out.writeSortable(rowSchemaId)
                .writeFixed(row.bytes(), row.start(), row.bytes().length)
                .toArray();
    }

    public byte[] id() {
        return id;
    }

    public byte[] stored() {
        return stored;
    }

    /** Notes a match, and returns whether it is the first since the row was cached. */
    public boolean noteMatch() {
        boolean isFirst = !hasMatched;
        hasMatched = true;
        return isFirst;
    }

    /** The row schema that it was joined in; null before its first join. */
    public @Nullable RowSchema rowSchema() {
        return rowSchema;
    }

    /** Its columns as the output has them; null before its first join. */
    public byte @Nullable [] tail() {
        return tail;
    }

    public void keepTail(RowSchema joinedAs, byte[] encoded) {
        rowSchema = joinedAs;
        tail = encoded;
    }

    public RecordPosition written() {
        return RecordPosition.of(stored);
    }

    /** The row, kept for the next condition that needs it. */
    Row row(StoredRows rows) {
        if (row == null) {
            row = rows.tableRow(stored);
        }
        return row;
    }

    /** Reads a little of all that a look-up will, and returns a number that the caller must keep, or it is not read. */
    int touch() {
        return id[id.length / 2] + (tail == null || tail.length == 0 ? stored.length : tail[tail.length - 1]);
    }

    /** About how much heap it takes once it has been joined. */
    int weight() {
        return OVERHEAD_BYTES + id.length + 2 * stored.length;
    }
}
