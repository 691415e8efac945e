package dev.kmerge.join.pending;

import dev.kmerge.join.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reading on its way to another task, or into a store. It holds sources only, not what joins have made of them, so it
 * stays good when the job's columns change.
 *
 * @param source the reading's row, in the row schema with the id {@code rowSchemaId}; null until it has been decoded
 * @param partners for each join that it has passed, the stored table row, or {@link #MISSED}
 */
public record PendingRecord(
        SourceRecord origin,
        Arrival arrival,
        long rowSchemaId,
        byte @Nullable [] source,
        int start,
        List<byte[]> partners) {
    public static final byte[] MISSED = {};

    /** How a reading came to the job. */
    public enum Arrival {
        LIVE,
        BACKLOG,
        REPLAYED
    }

    /** A dead letter's original record, to be joined again from the start. */
    public static PendingRecord replayed(SourceRecord origin) {
        return new PendingRecord(origin, Arrival.REPLAYED, 0, null, 0, List.of());
    }

    /** The same reading, as it was after no more than so many joins. */
    public PendingRecord after(int joins) {
        return partners.size() <= joins
                ? this
                : new PendingRecord(origin, arrival, rowSchemaId, source, start, partners.subList(0, joins));
    }

    /** At least the bytes that it takes in a pack. */
    public int size() {
        int size = 400 + origin.sizeWithoutValue() + (origin.value() == null ? 0 : origin.value().length);
        for (int i = 0; i < partners.size(); i++) {
            size += 5 + partners.get(i).length;
        }
        return size + (source == null || isSourceInValue() ? 0 : source.length);
    }

    /** Whether the row is the record's own value, and so need not be stored twice. */
    @SuppressWarnings("ReferenceEquality")
    boolean isSourceInValue() {
        return source == origin.value();
    }
}
