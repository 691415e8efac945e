package dev.kmerge.join.index;

import dev.kmerge.codec.Output;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.join.table.RowId;

/**
 * What one table record does, on its way to the {@link Indexer} that knows the row's past.
 *
 * @param identity which row it is about; for {@code DELETE_BY_RECORD_KEY}, that key
 * @param id where the row stands in the index; empty for a deletion
 * @param stored the row as the index stores it; for a deletion, only where and when that was written
 */
public record TableChange(Kind kind, int join, byte[] identity, byte[] id, byte[] stored) {
    private static final byte[] NONE = {};

    /** The order is stored. */
    public enum Kind {
        /** A row that nothing can ever replace. */
        ADD,
        PUT,
        DELETE,
        /** A tombstone in a table with a primary key, which does not tell the identity of its row. */
        DELETE_BY_RECORD_KEY,
        /** A version that an as-of join's history no longer keeps. */
        DROP
    }

    static TableChange deletion(Kind kind, int join, byte[] identity, RecordPosition written) {
        return new TableChange(
                kind,
                join,
                identity,
                NONE,
                written.write(StoredFormat.begin(new Output())).toArray());
    }

    public static TableChange drop(int join, byte[] id) {
        return new TableChange(Kind.DROP, join, RowId.identityOf(id, true), id, NONE);
    }

    public RecordPosition written() {
        return RecordPosition.of(stored);
    }

    int size() {
        return 32 + identity.length + id.length + stored.length;
    }
}
