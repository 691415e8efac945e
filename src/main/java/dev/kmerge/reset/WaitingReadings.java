package dev.kmerge.reset;

import static java.util.Objects.requireNonNull;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GoneReadings;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.join.pending.HeldChangelog;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecordPack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/** The readings that a stopped job has read, and has not yet joined. */
final class WaitingReadings {
    private final Cluster cluster;
    private final JobTopics topics;
    private final Map<TopicPartition, Long> positions;

    WaitingReadings(Cluster cluster, JobTopics topics, Map<TopicPartition, Long> positions) {
        this.cluster = cluster;
        this.topics = topics;
        this.positions = positions;
    }

    /** Gives the held readings and then those between tasks, which are younger, a pack at a time. */
    void forEachPack(Consumer<List<PendingRecord>> each) {
        String changelog = topics.changelog(JobTopics.HELD_STORE);
        Map<Integer, HeldChangelog> tasks = new HashMap<>();
        TopicReader.readAll(
                cluster,
                changelog,
                record -> tasks.computeIfAbsent(record.partition(), _ -> new HeldChangelog())
                        .note(record.offset(), record.key(), record.value()));
        TopicReader.readAll(
                cluster,
                changelog,
                record -> each.accept(requireNonNull(tasks.get(record.partition()))
                        .take(record.offset(), record.key(), record.value())));
        TopicReader.readFrom(
                cluster,
                topics.repartitionTopic(),
                positions,
                record -> each.accept(PendingRecordPack.unpack(record.value())));
    }

    /** Tells those that the stream no longer has. */
    Predicate<PendingRecord> goneFromTheStream() {
        GoneReadings gone = new GoneReadings();
        forEachPack(pendingRecords -> pendingRecords.forEach(pendingRecord -> gone.add(pendingRecord.origin())));
        gone.lookIn(cluster, topics.job().stream().topic());
        return pendingRecord -> gone.contains(pendingRecord.origin());
    }
}
