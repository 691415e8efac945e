package dev.kmerge.reset;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.index.Indexer;
import dev.kmerge.join.index.LocalIndexer;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.StoredRows;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import dev.kmerge.streams.topology.SourceRecords;
import dev.kmerge.unmatched.store.OffsetSet;
import dev.kmerge.unmatched.store.ScratchStore;
import dev.kmerge.unmatched.store.StoredTables;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes the indexes for a plan as they stand at the job's positions. A record that its topic still has is read anew, since
 * the plan may read it another way; the job's own rows make up for those that the topic has lost.
 */
final class TableRebuild implements AutoCloseable {
    private final Cluster cluster;
    private final Plan plan;
    private final JobTopics topics;
    private final StoredTables stored;
    private final ScratchStore identities = new ScratchStore();
    private final List<ScratchStore> indexes;
    private final LocalIndexer indexer;

    TableRebuild(Cluster cluster, Plan plan, Formats formats, StoredTables stored, int largestRow) {
        this.cluster = cluster;
        this.plan = plan;
        this.stored = stored;
        topics = new JobTopics(plan.job());
        indexes = Stream.generate(ScratchStore::new).limit(plan.joins().size()).toList();
        indexer = new LocalIndexer(
                plan,
                formats,
                identities,
                (join, _, id, row) -> indexes.get(join).put(id, row),
                largestRow);
    }

    /**
     * Gives {@code lost} a letter for each row that the job has and the plan cannot hold. Other bad records have had
     * theirs.
     */
    void build(Consumer<DeadLetter> lost) {
        for (int i = 0; i < plan.joins().size(); i++) {
            int join = i;
            stored.sourceOf(join).ifPresent(source -> {
                Join spec = plan.joins().get(join).spec();
                String table = spec.table().topic();
                Map<TopicPartition, Long> ends = cluster.topics().ends(List.of(table), IsolationLevel.READ_UNCOMMITTED);
                // A truncated log gives its offsets out again, and what stood at them would outrank the new records.
                Predicate<RecordPosition> isTruncated = written ->
                        written.offset() >= ends.getOrDefault(new TopicPartition(table, written.partition()), 0L);
                OffsetSet readAnew = readTopic(join);
                stored.forEachRow(source, row -> {
                    RecordPosition written = RecordPosition.of(row);
                    if (isTruncated.test(written)) {
                        lost.accept(new DeadLetter(
                                Reason.BAD_RECORD,
                                spec.name(),
                                null,
                                "The table's topic was truncated to before this record; write it again.",
                                written.in(table, StoredRows.bytesOf(row))));
                    } else if (!readAnew.contains(written.partition(), written.offset())) {
                        indexer.restore(join, row).ifPresent(lost);
                    }
                });
                applyDeletions(join, source, isTruncated);
            });
        }
    }

    private OffsetSet readTopic(int join) {
        OffsetSet read = new OffsetSet();
        String table = plan.joins().get(join).spec().table().topic();
        Map<TopicPartition, Long> ends = cluster.topics().ends(List.of(table), IsolationLevel.READ_COMMITTED);
        ends.replaceAll((partition, end) -> Math.min(end, stored.positions().getOrDefault(partition, 0L)));
        try (TopicReader reader = new TopicReader(cluster, table)) {
            reader.readTo(ends, record -> {
                if (record.offset() < ends.getOrDefault(new TopicPartition(table, record.partition()), 0L)
                        && indexer.accept(join, SourceRecords.of(record)).isEmpty()) {
                    read.add(record.partition(), record.offset());
                }
            });
        }
        return read;
    }

    /** The topic may have lost a tombstone, and kept the row's record in another partition. */
    private void applyDeletions(int join, int source, Predicate<RecordPosition> isTruncated) {
        boolean hasSameIdentity = stored.hasSameIdentity(join);
        TopicReader.readAll(cluster, topics.changelog(JobTopics.ROWS_STORE), entry -> {
            if (entry.value() != null) {
                Indexer.deletionIn(entry.key(), entry.value())
                        .filter(deletion -> deletion.join() == source && !isTruncated.test(deletion.written()))
                        .ifPresent(deletion -> indexer.restore(join, deletion, hasSameIdentity));
            }
        });
        stored.applyPendingDeletions(join, indexer);
    }

    /** The id that a row of a stored join's index has in this join's. */
    byte[] newId(int join, int storedJoin, byte[] id) {
        return stored.row(storedJoin, id)
                .flatMap(row -> indexer.idOf(join, row))
                .orElse(id);
    }

    /** Gives the records of the index topics and of the indexers' changelog, and returns how many rows there are. */
    long forEachRecord(int partitions, Consumer<ProducerRecord<byte[], byte[]>> each) {
        forEach(
                identities,
                topics.changelog(JobTopics.ROWS_STORE),
                key -> JobTopics.partitionOf(Indexer.identityIn(key), partitions),
                each);
        return IntStream.range(0, indexes.size())
                .mapToLong(join -> forEach(
                        indexes.get(join),
                        topics.index(join),
                        id -> JobTopics.partitionOf(RowId.partitionKey(id), partitions),
                        each))
                .sum();
    }

    private static long forEach(
            SortedStore store,
            String topic,
            ToIntFunction<byte[]> partition,
            Consumer<ProducerRecord<byte[], byte[]>> each) {
        long[] count = {0};
        store.scan(new byte[0], null, false, (key, value) -> {
            each.accept(new ProducerRecord<>(topic, partition.applyAsInt(key), key, value));
            count[0]++;
            return true;
        });
        return count[0];
    }

    @Override
    public void close() {
        identities.close();
        indexes.forEach(ScratchStore::close);
    }
}
