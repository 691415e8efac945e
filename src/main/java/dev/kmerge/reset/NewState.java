package dev.kmerge.reset;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.collect.Sets;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.Fact;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecordPack;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Source;
import dev.kmerge.unmatched.store.StoredTables;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Works out a stopped job's state for a plan, from the state that it has. It changes nothing. */
final class NewState implements AutoCloseable {
    private final Cluster cluster;
    private final Plan plan;
    private final Formats formats;
    private final JobTopics topics;
    private final GroupOffsets groupOffsets;
    private final @Nullable Layout stored;
    private final Layout wanted;
    private final StoredTables tables;
    private final Map<TopicPartition, Long> positions;
    private final boolean fromStart;
    private final boolean isSameStream;

    /** @param stored null where the job has no record of its state */
    NewState(Cluster cluster, Plan plan, Formats formats, @Nullable Layout stored, boolean fromStart) {
        this.cluster = cluster;
        this.plan = plan;
        this.formats = formats;
        this.stored = stored;
        this.fromStart = fromStart;
        topics = new JobTopics(plan.job());
        groupOffsets = new GroupOffsets(cluster, plan.job());
        Map<String, TopicDescription> sources = cluster.topics().require(topics.sources());
        wanted = Layout.of(plan, sources);
        // Reading to the end waits out a killed copy's transaction, so only then are the job's positions final.
        Stream.of(topics.offsets(), topics.repartitionTopic(), topics.changes())
                .forEach(topic -> TopicReader.awaitTransactions(cluster, topic));
        boolean isKnown = !groupOffsets.committed().isEmpty();
        if (stored != null && stored.format() == 1 && !isKnown && !fromStart) {
            throw Deployment.positionUnknown(plan.job());
        }
        tables = new StoredTables(cluster, plan.job(), wanted, stored);
        positions = stored == null ? groupOffsets.committed() : tables.positions();
        isSameStream = stored == null
                ? positions.keySet().stream()
                        .anyMatch(partition -> partition.topic().equals(stream().topic()))
                : stored.agrees(0, wanted, 0, Fact.STREAM, Fact.STREAM_ID)
                        && !groupOffsets
                                .remadeWithoutId(sources.values())
                                .contains(stream().topic());
    }

    private Source stream() {
        return plan.job().stream();
    }

    Layout layout() {
        return wanted;
    }

    /** Where the job stands now. */
    Map<TopicPartition, Long> positions() {
        return positions;
    }

    boolean keepsPosition() {
        return isSameStream && !fromStart;
    }

    /** The tables of which the job has no rows. */
    Set<String> unreadTables() {
        return IntStream.range(0, plan.joins().size())
                .filter(join -> tables.sourceOf(join).isEmpty())
                .mapToObj(join -> wanted.fact(Fact.TABLE, join))
                .collect(toSet());
    }

    /** Where the job is to go on in its sources. */
    Map<TopicPartition, Long> offsets() {
        Map<TopicPartition, Long> offsets = cluster.topics().ends(topics.sources(), IsolationLevel.READ_UNCOMMITTED);
        offsets.replaceAll((partition, end) ->
                Math.min(end, positions.getOrDefault(partition, 0L))); // a log may have been truncated
        if (stored == null || stored.format() == 1) {
            // Where such a job has read nothing, it has not noted the partition's start either.
            offsets.putAll(cluster.topics()
                    .starts(Sets.difference(
                            offsets.keySet(), groupOffsets.committed().keySet())));
        }
        Set<String> fromTheirStart = new HashSet<>(unreadTables());
        if (fromStart) {
            fromTheirStart.add(stream().topic());
        } else if (!isSameStream) {
            offsets.putAll(groupOffsets.startOf(stream()));
        }
        offsets.putAll(cluster.topics().starts(cluster.topics().partitions(fromTheirStart)));
        return offsets;
    }

    /**
     * What the new state holds.
     *
     * @param lostRows the table rows that became dead letters, as the plan cannot hold them
     */
    record Size(long readings, long rows, long lostRows) {}

    /** Gives the records of the new state, and dead letters for the rows that it cannot have. */
    Size forEachRecord(int largestRow, Consumer<ProducerRecord<byte[], byte[]>> each, Consumer<DeadLetter> lost) {
        int partitions = Integer.parseInt(wanted.fact(Fact.PARTITIONS, 0));
        OnceOnlyState once = new OnceOnlyState(cluster, topics, requireNonNullElse(stored, wanted), wanted);
        long readings = carryReadings(once, each);
        try (TableRebuild rebuild = new TableRebuild(cluster, plan, formats, tables, largestRow)) {
            long[] lostRows = {0};
            rebuild.build(lost.andThen(_ -> lostRows[0]++));
            long rows = rebuild.forEachRecord(partitions, each);
            if (stored != null && !fromStart) {
                once.forEachRecord(plan, rebuild, partitions, each);
            }
            return new Size(readings, rows, lostRows[0]);
        }
    }

    /** One partition keeps the packs in order; its task sends each reading on to where its key now belongs. */
    private long carryReadings(OnceOnlyState once, Consumer<ProducerRecord<byte[], byte[]>> each) {
        WaitingReadings waiting = new WaitingReadings(cluster, topics, positions);
        // From the start, a reading that the stream still has is read again.
        Predicate<PendingRecord> isKept = fromStart && isSameStream ? waiting.goneFromTheStream() : _ -> true;
        // What a reading has found in a table is of use only while that table stands at the same place in the chain.
        int sameJoins = stored == null
                ? 0
                : (int) IntStream.range(0, plan.joins().size())
                        .takeWhile(join -> stored.agrees(join, wanted, join, Fact.TABLE))
                        .count();
        LongSet sentBack = new LongOpenHashSet();
        long[] count = {0};
        waiting.forEachPack(pendingRecords -> {
            PendingRecordPack pack = new PendingRecordPack();
            for (PendingRecord pendingRecord : pendingRecords) {
                PendingRecord carried = pendingRecord.after(sameJoins);
                // The rows that a later join made of one reading are one reading again.
                if (isKept.test(pendingRecord)
                        && (pendingRecord.partners().size() <= sameJoins || sentBack.add(hashOf(carried)))) {
                    once.expect(pendingRecord, carried.partners().size());
                    pack.add(carried);
                    count[0]++;
                }
            }
            if (pack.size() > 0) {
                each.accept(new ProducerRecord<>(topics.repartitionTopic(), 0, null, pack.take()));
            }
        });
        return count[0];
    }

    private static long hashOf(PendingRecord pendingRecord) {
        HashStream64 hash = Hashing.komihash5_0()
                .hashStream()
                .putString(pendingRecord.origin().place())
                .putLong(pendingRecord.origin().timestamp());
        pendingRecord.partners().forEach(hash::putByteArray);
        return hash.getAsLong();
    }

    @Override
    public void close() {
        tables.close();
    }
}
