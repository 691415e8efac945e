package dev.kmerge.admin;

import com.google.common.collect.Maps;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** How far a job's consumer group has come, over all its copies. */
public final class Progress {
    private final Cluster cluster;
    private final String group;

    public Progress(Cluster cluster, Job job) {
        this.cluster = cluster;
        this.group = job.name();
    }

    /**
     * Where these topics end now.
     *
     * @param isolation {@code READ_UNCOMMITTED} also counts what open transactions have written
     */
    public Map<TopicPartition, Long> ends(Collection<String> topics, IsolationLevel isolation) {
        return cluster.offsets(
                topics.stream()
                        .flatMap(topic -> cluster.partitions(topic).stream())
                        .toList(),
                OffsetSpec.latest(),
                isolation);
    }

    public Map<TopicPartition, Long> committed() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        cluster.await(cluster.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    /** Whether any copy runs, or was killed so lately that the group has not noticed. */
    boolean hasMembers() {
        try {
            return cluster
                    .await(cluster.admin()
                            .describeConsumerGroups(List.of(group))
                            .all())
                    .values()
                    .stream()
                    .anyMatch(found -> !found.members().isEmpty());
        } catch (Failure e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return false;
            }
            throw e;
        }
    }

    /** How many offsets lie between what the group has committed and {@code targets}. */
    public long behind(Map<TopicPartition, Long> targets) {
        Map<TopicPartition, Long> committed = committed();
        Map<TopicPartition, Long> open =
                Maps.filterEntries(targets, target -> committed.getOrDefault(target.getKey(), 0L) < target.getValue());
        if (open.isEmpty()) {
            return 0;
        }
        // What retention has deleted will never be read.
        Map<TopicPartition, Long> starts =
                cluster.offsets(open.keySet(), OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
        return open.entrySet().stream()
                .mapToLong(target -> Math.max(
                        0,
                        target.getValue()
                                - Math.max(
                                        committed.getOrDefault(target.getKey(), 0L),
                                        starts.getOrDefault(target.getKey(), 0L))))
                .sum();
    }

    /** Sets the group's position in the stream to its {@code start}. No copy may be running. */
    void moveToStart(Source stream) {
        List<TopicPartition> partitions = cluster.partitions(stream.topic());
        Map<TopicPartition, Long> offsets =
                cluster.offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        if (!stream.start().equals(Source.LATEST)) {
            OffsetSpec from = stream.start().isBefore(Instant.EPOCH)
                    ? OffsetSpec.earliest()
                    : OffsetSpec.forTimestamp(stream.start().toEpochMilli());
            offsets.putAll(Maps.filterValues(
                    cluster.offsets(partitions, from, IsolationLevel.READ_COMMITTED), offset -> offset >= 0));
        }
        cluster.await(cluster.admin()
                .alterConsumerGroupOffsets(group, Maps.transformValues(offsets, OffsetAndMetadata::new))
                .all());
    }

    /** Deletes from these internal topics what the group has read. */
    public void purge(Collection<String> topics) {
        Map<TopicPartition, Long> read = Maps.filterKeys(committed(), partition -> topics.contains(partition.topic()));
        if (!read.isEmpty()) {
            cluster.await(cluster.admin()
                    .deleteRecords(Maps.transformValues(read, RecordsToDelete::beforeOffset))
                    .all());
        }
    }
}
