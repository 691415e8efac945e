package dev.kmerge.admin;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.DeleteRecordsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** How far a job's consumer group has come, over all its copies. */
public final class GroupOffsets {
    /** A copy that stops while Kafka is away does not wait for it. */
    private static final int PURGE_TIMEOUT_MS = 3000;

    private final Cluster cluster;
    private final JobTopics topics;
    private final String group;

    public GroupOffsets(Cluster cluster, Job job) {
        this.cluster = cluster;
        topics = new JobTopics(job);
        group = job.name();
    }

    public Map<TopicPartition, Long> committed() {
        return committed(new ListConsumerGroupOffsetsOptions());
    }

    private Map<TopicPartition, Long> committed(ListConsumerGroupOffsetsOptions options) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        cluster.await(cluster.admin().listConsumerGroupOffsets(group, options).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    /** Where the job stands in those of the partitions for which the group has no offset. In a new one that is 0. */
    public Map<TopicPartition, Long> forgotten(Collection<TopicPartition> partitions) {
        if (committed().keySet().containsAll(partitions)) {
            return Map.of();
        }
        // Reading waits out a transaction that is open, and that may bring the group's offsets.
        Map<TopicPartition, Long> stored = StoredOffsets.read(cluster, topics);
        return Maps.toMap(
                Sets.difference(Set.copyOf(partitions), committed().keySet()),
                partition -> stored.getOrDefault(partition, 0L));
    }

    /** Where the job stands in all that it reads, whether or not the group remembers. */
    public Map<TopicPartition, Long> positions() {
        List<TopicPartition> partitions = TopicAdmin.partitionsOf(
                cluster.topics().describe(topics.consumed()).values());
        Map<TopicPartition, Long> forgotten = forgotten(partitions);
        Map<TopicPartition, Long> positions =
                new HashMap<>(Maps.filterKeys(committed(), Set.copyOf(partitions)::contains));
        forgotten.forEach(positions::putIfAbsent);
        return positions;
    }

    /** Sets all the job's offsets, in the group and in its own copy. False, with nothing done, where a copy runs. */
    public boolean moveTo(Map<TopicPartition, Long> offsets) {
        boolean hasMoved = alter(offsets);
        if (hasMoved) {
            StoredOffsets.replace(cluster, topics, offsets);
        }
        return hasMoved;
    }

    /** Gives the group back the offsets that it has lost. Where a copy runs, that one does. */
    void restore(Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> forgotten = forgotten(partitions);
        if (!forgotten.isEmpty()) {
            alter(forgotten);
        }
    }

    private boolean alter(Map<TopicPartition, Long> offsets) {
        return cluster.awaitUnless(
                        cluster.admin()
                                .alterConsumerGroupOffsets(group, Maps.transformValues(offsets, OffsetAndMetadata::new))
                                .all()
                                .thenApply(_ -> true),
                        UnknownMemberIdException.class)
                .isPresent();
    }

    /** Where a job begins to read this source. */
    public Map<TopicPartition, Long> startOf(Source source) {
        List<TopicPartition> partitions = cluster.topics().partitions(source.topic());
        if (source.start().isBefore(Instant.EPOCH)) {
            return cluster.topics().starts(partitions);
        }
        Map<TopicPartition, Long> offsets =
                cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        if (!source.start().equals(Source.LATEST)) {
            OffsetSpec from = OffsetSpec.forTimestamp(source.start().toEpochMilli());
            offsets.putAll(Maps.filterValues(
                    cluster.topics().offsets(partitions, from, IsolationLevel.READ_COMMITTED), offset -> offset >= 0));
        }
        return offsets;
    }

    /**
     * The sources that have been deleted and made again, of those that have no topic id to say so. Kafka drops a
     * deleted topic's offsets while it keeps the group's others, and a new topic may end before the job's position.
     */
    public Set<String> remadeWithoutId(Collection<TopicDescription> sources) {
        List<TopicPartition> partitions = TopicAdmin.partitionsOf(
                sources.stream().filter(source -> !Layout.hasId(source)).toList());
        if (partitions.isEmpty()) {
            return Set.of();
        }
        Set<String> known =
                committed().keySet().stream().map(TopicPartition::topic).collect(toSet());
        Map<TopicPartition, Long> positions = positions();
        Map<TopicPartition, Long> ends = highWatermarks(partitions);
        return partitions.stream()
                .filter(partition -> positions.getOrDefault(partition, 0L)
                        > (known.contains(partition.topic()) || !known.contains(topics.changes())
                                ? ends.getOrDefault(partition, 0L)
                                : 0))
                .map(TopicPartition::topic)
                .collect(toSet());
    }

    /** Whether any copy runs, or was killed so lately that the group has not noticed. */
    public boolean hasMembers() {
        return cluster
                .awaitUnless(
                        cluster.admin().describeConsumerGroups(List.of(group)).all(), GroupIdNotFoundException.class)
                .orElse(Map.of())
                .values()
                .stream()
                .anyMatch(found -> !found.members().isEmpty());
    }

    /** Where these partitions end, with what open transactions have written. */
    public Map<TopicPartition, Long> highWatermarks(Collection<TopicPartition> partitions) {
        return cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** How many offsets lie between what the group has committed and {@code targets}. */
    public long behind(Map<TopicPartition, Long> targets) {
        Map<TopicPartition, Long> committed = committed();
        return targets.entrySet().stream()
                .mapToLong(target -> Math.max(0, target.getValue() - committed.getOrDefault(target.getKey(), 0L)))
                .sum();
    }

    /** Deletes from the job's queues what the group has read. */
    public void purge() {
        Map<TopicPartition, Long> read = Maps.filterKeys(
                committed(new ListConsumerGroupOffsetsOptions().timeoutMs(PURGE_TIMEOUT_MS)),
                partition -> topics.queues().contains(partition.topic()));
        cluster.await(cluster.admin()
                .deleteRecords(
                        Maps.transformValues(read, RecordsToDelete::beforeOffset),
                        new DeleteRecordsOptions().timeoutMs(PURGE_TIMEOUT_MS))
                .all());
    }
}
