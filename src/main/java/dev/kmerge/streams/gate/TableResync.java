package dev.kmerge.streams.gate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TableCheckpoint;
import dev.kmerge.admin.TopicLimits;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.admin.TopicWriter;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.index.ChangeCollector;
import dev.kmerge.join.index.TableReader;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.table.RowId;
import dev.kmerge.plan.Plan;
import it.unimi.dsi.fastutil.longs.LongBigArrayBigList;
import it.unimi.dsi.fastutil.longs.LongBigArrays;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows whose tombstones compaction removed before the job read them. Such a row's record key is then no longer
 * in its topic. Doing so twice, or on two copies at once, does no harm. One thread uses it at a time.
 */
public final class TableResync {
    private static final Logger LOG = LoggerFactory.getLogger(TableResync.class);
    private static final Duration STORING_PERIOD = Duration.ofMinutes(10);
    /** A running copy that was in step this lately has read every record as it came. */
    private static final long MOMENT_MS = 5000;

    private final Plan plan;
    private final Formats formats;
    private final Cluster cluster;
    private final Deployment deployment;
    private final JobTopics topics;
    private final Map<String, TableCheckpoint> seen = new HashMap<>();

    public TableResync(Plan plan, Formats formats, Cluster cluster, Deployment deployment) {
        this.plan = plan;
        this.formats = formats;
        this.cluster = cluster;
        this.deployment = deployment;
        topics = new JobTopics(plan.job());
    }

    /**
     * For indexes that hold all that the tables' topics still had up to {@code ends}. Returns whether it sent any
     * change.
     */
    boolean dropGoneRows(Map<TopicPartition, Long> ends) {
        boolean hasSent = false;
        for (String table : topics.tables()) {
            if (mayHaveLostTombstones(table, byPartition(table, ends))) {
                LOG.warn(
                        "Compaction may have removed tombstones from '{}' before the job read them; reading it again.",
                        table);
                hasSent |= dropGoneRows(table);
            }
        }
        return hasSent;
    }

    /** Notes that the indexes hold all that was written before {@code time}, when the tables had these ends. */
    void inStep(long time, Map<TopicPartition, Long> ends) {
        for (String table : topics.tables()) {
            TableCheckpoint checkpoint = new TableCheckpoint(time, byPartition(table, ends));
            TableCheckpoint stored = stored(table);
            boolean isFirst = seen.put(table, checkpoint) == null;
            long period = Math.min(
                    STORING_PERIOD.toMillis(),
                    Math.max(MOMENT_MS, limitsOf(table).tombstoneRetentionMs() / 4));
            if (time - stored.time() > period || (isFirst && !stored.ends().equals(checkpoint.ends()))) {
                deployment.meta().write(TableCheckpoint.entry(table), checkpoint);
            }
        }
    }

    private boolean mayHaveLostTombstones(String table, Map<Integer, Long> ends) {
        TableCheckpoint own = seen.get(table);
        if (!limitsOf(table).isCompacted() || (own != null && !isOld(table, own))) {
            return false;
        }
        deployment.meta().refresh(); // another copy may have kept up
        TableCheckpoint last = own == null || stored(table).time() > own.time() ? stored(table) : own;
        if (last.ends().equals(ends)) {
            return false;
        }
        // A retention that was shorter for a while leaves no trace but holes. Transactions leave those too.
        boolean isSuspect = isOld(table, last) || (own == null && !last.ends().isEmpty() && !hasTransactions(table));
        return isSuspect && hasHoles(table, last.ends());
    }

    private boolean isOld(String table, TableCheckpoint checkpoint) {
        return System.currentTimeMillis() - checkpoint.time()
                > Math.max(MOMENT_MS, limitsOf(table).tombstoneRetentionMs() / 2);
    }

    private boolean hasTransactions(String table) {
        return cluster
                .awaitUnless(
                        cluster.admin()
                                .describeProducers(cluster.topics().partitions(table))
                                .all(),
                        UnsupportedVersionException.class)
                .orElse(Map.of())
                .values()
                .stream()
                .flatMap(partition -> partition.activeProducers().stream())
                .anyMatch(producer -> producer.coordinatorEpoch().isPresent());
    }

    /** Whether any offset from these on is without a record. */
    private boolean hasHoles(String table, Map<Integer, Long> from) {
        Map<TopicPartition, Long> ends = cluster.topics().ends(List.of(table), IsolationLevel.READ_COMMITTED);
        Map<TopicPartition, Long> starts =
                Maps.toMap(ends.keySet(), partition -> from.getOrDefault(partition.partition(), 0L));
        Map<Integer, Long> endsByNumber = byPartition(table, ends);
        long[] missing = {
            ends.entrySet().stream()
                    .mapToLong(end -> end.getValue() - starts.getOrDefault(end.getKey(), 0L))
                    .sum()
        };
        try (TopicReader reader = new TopicReader(cluster, table)) {
            reader.seek(starts);
            reader.readTo(
                    ends,
                    record ->
                            missing[0] -= record.offset() < endsByNumber.getOrDefault(record.partition(), 0L) ? 1 : 0);
        }
        return missing[0] != 0;
    }

    private boolean dropGoneRows(String table) {
        Map<Integer, Long> ends =
                byPartition(table, cluster.topics().ends(List.of(table), IsolationLevel.READ_COMMITTED));
        LongBigArrayBigList keys = new LongBigArrayBigList();
        try (TopicReader reader = new TopicReader(cluster, table)) {
            // The second pass finds a key whose record gave way to a newer one during the first.
            for (int pass = 0; pass < 2; pass++) {
                reader.readToEnd(record -> keys.add(hashOf(record.partition(), record.key())));
            }
        }
        LongBigArrays.radixSort(keys.elements(), 0, keys.size64());
        // What lies before a partition's start was taken by retention, and those rows stay.
        Map<Integer, Long> starts =
                byPartition(table, cluster.topics().starts(cluster.topics().partitions(table)));
        try (TopicWriter writer = new TopicWriter(cluster)) {
            Changes changes = new Changes(writer);
            for (int join = 0; join < plan.joins().size(); join++) {
                if (plan.joins().get(join).spec().table().topic().equals(table)) {
                    TableReader reader = new TableReader(plan, join, formats, changes, new JobMetrics(plan.job()));
                    TopicReader.readAll(cluster, topics.index(join), entry -> {
                        RecordPosition row = entry.value() == null ? null : RecordPosition.of(entry.value());
                        if (row != null
                                && row.recordKey() != null
                                && row.offset() >= starts.getOrDefault(row.partition(), 0L)
                                && row.offset() < ends.getOrDefault(row.partition(), 0L)
                                && LongBigArrays.binarySearch(
                                                keys.elements(),
                                                0,
                                                keys.size64(),
                                                hashOf(row.partition(), row.recordKey()))
                                        < 0) {
                            // Just after the row, so that it deletes nothing that has replaced the row.
                            reader.accept(new RecordPosition(
                                            row.partition(), row.offset() + 1, row.timestamp(), row.recordKey())
                                    .in(table, null));
                        }
                    });
                    reader.flush();
                }
            }
            return changes.hasSent;
        }
    }

    private static long hashOf(int partition, byte @Nullable [] key) {
        return Hashing.komihash5_0().hashLongLongToLong(partition, key == null ? 0 : RowId.hash(key));
    }

    private TableCheckpoint stored(String table) {
        return deployment.meta().read(TableCheckpoint.entry(table)).orElse(TableCheckpoint.UNKNOWN);
    }

    private TopicLimits limitsOf(String table) {
        return requireNonNull(deployment.limits().tables().get(table));
    }

    private static Map<Integer, Long> byPartition(String table, Map<TopicPartition, Long> offsets) {
        return offsets.entrySet().stream()
                .filter(end -> end.getKey().topic().equals(table))
                .collect(toMap(end -> end.getKey().partition(), Map.Entry::getValue));
    }

    private final class Changes implements ChangeCollector {
        private final TopicWriter writer;
        private boolean hasSent;

        Changes(TopicWriter writer) {
            this.writer = writer;
        }

        @Override
        public int partitions() {
            return deployment.limits().partitions();
        }

        @Override
        public int homeOf(byte[] key) {
            return JobTopics.partitionOf(key, partitions());
        }

        @Override
        public int largestInternal() {
            return Integer.MAX_VALUE;
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            throw new IllegalStateException("A tombstone with a key was refused: " + letter.detail());
        }

        @Override
        public void change(int partition, byte[] pack) {
            writer.write(new ProducerRecord<>(topics.changes(), partition, null, pack));
            hasSent = true;
        }
    }
}
