package dev.kmerge.join.operator;

import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * A stream record on its way through the joins.
 *
 * @param source its row as decoded
 * @param partners as in a {@link PendingRecord}
 * @param row the left side of the next join
 */
record Reading(SourceRecord origin, Arrival arrival, Row source, List<byte[]> partners, Row row) {

    /** The reading after one more join, which made {@code joined} of it. */
    Reading with(byte[] partner, Row joined) {
        if (partners.isEmpty()) {
            return new Reading(origin, arrival, source, List.of(partner), joined);
        }
        List<byte[]> more = new ArrayList<>(partners.size() + 1);
        more.addAll(partners);
        more.add(partner);
        return new Reading(origin, arrival, source, more, joined);
    }

    boolean missed(int join) {
        return partners.get(join).length == 0;
    }

    /** Whether its rows may have to be told apart from others of the same reading. */
    boolean isTraced() {
        for (int join = 0; join < partners.size(); join++) {
            if (missed(join)) {
                return true;
            }
        }
        return arrival == Arrival.REPLAYED;
    }

    PendingRecord pendingRecord(RowSchemas rowSchemas) {
        return new PendingRecord(
                origin, arrival, rowSchemas.keep(source.rowSchema()), source.bytes(), source.start(), partners);
    }
}
