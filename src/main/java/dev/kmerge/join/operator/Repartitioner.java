package dev.kmerge.join.operator;

import dev.kmerge.join.index.ChangePack;
import dev.kmerge.join.index.TableChange;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecordPack;
import dev.kmerge.join.store.Packs;

/** Gathers what one task sends to others into packs. */
final class Repartitioner {
    private final RecordCollector collector;
    private final Packs<PendingRecord> readings;
    private final Packs<TableChange> changes;

    Repartitioner(RecordCollector collector) {
        this.collector = collector;
        readings = new Packs<>(collector.partitions(), PendingRecordPack::new, collector::repartition);
        changes = new Packs<>(collector.partitions(), ChangePack::new, collector::change);
    }

    void send(int partition, PendingRecord pendingRecord) {
        readings.add(partition, pendingRecord);
    }

    /** Has a version of an as-of join deleted by the indexer that knows it. */
    void dropVersion(int join, byte[] id) {
        TableChange drop = TableChange.drop(join, id);
        changes.add(collector.homeOf(drop.identity()), drop);
    }

    void flush() {
        readings.flush();
        changes.flush();
    }
}
