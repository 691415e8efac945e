package dev.kmerge.streams.client;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.topology.Bundle;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides where a consumer goes on whose offsets Kafka has forgotten, or whose position its topic no longer has. */
public final class OffsetRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetRecovery.class);

    private final JobTopics topics;
    private final Deployment deployment;
    private final GroupOffsets groupOffsets;
    private final boolean acceptsTableGaps;

    public OffsetRecovery(
            JobTopics topics, Deployment deployment, GroupOffsets groupOffsets, boolean acceptsTableGaps) {
        this.topics = topics;
        this.deployment = deployment;
        this.groupOffsets = groupOffsets;
        this.acceptsTableGaps = acceptsTableGaps;
    }

    /** Must come before the partitions' tasks start. A copy that was cut off for long comes back through here. */
    void onAssigned(KafkaConsumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        deployment.verifyMembership();
        Map<TopicPartition, Long> forgotten = groupOffsets.forgotten(partitions);
        if (!forgotten.isEmpty()) {
            deployment.verifySources();
            consumer.commitSync(Maps.transformValues(forgotten, OffsetAndMetadata::new));
        }
    }

    /** Moves the consumer into its partitions' ranges, and returns the gaps that it has passed over. */
    Map<TopicPartition, Bundle.Gap> recover(KafkaConsumer<?, ?> consumer, OffsetOutOfRangeException thrown) {
        deployment.verifySources();
        Map<TopicPartition, Long> committed = groupOffsets.committed();
        if (thrown.offsetOutOfRangePartitions().entrySet().stream()
                .anyMatch(own -> committed.getOrDefault(own.getKey(), 0L) > own.getValue())) {
            throw new TaskMigratedException("Another copy has read on while this one stood still.", thrown);
        }
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(thrown.partitions());
        Map<TopicPartition, Long> ends = groupOffsets.highWatermarks(thrown.partitions());
        Map<TopicPartition, Bundle.Gap> gaps = new HashMap<>();
        thrown.offsetOutOfRangePartitions().forEach((partition, position) -> {
            long start = requireNonNull(starts.get(partition));
            long end = requireNonNull(ends.get(partition));
            if (position > end) {
                throw Layout.needsReset(
                        "%s ends at offset %d, but the job has read it up to %d, so it was made again or has lost records"
                                .formatted(name(partition), end, position));
            } else if (position < start) {
                requireAcceptable(partition, position, start);
                gaps.put(partition, new Bundle.Gap(position, start));
                consumer.seek(partition, start);
            } else {
                // After an unclean election, the log goes on with other records from where it diverges.
                OffsetAndMetadata divergent = thrown instanceof LogTruncationException truncation
                        ? truncation.divergentOffsets().get(partition)
                        : null;
                if (divergent != null
                        && !partition.topic().equals(topics.job().stream().topic())) {
                    throw Layout.needsReset("%s has lost the records from offset %d on, which the job had read"
                            .formatted(name(partition), divergent.offset()));
                }
                consumer.seek(partition, divergent == null ? position : divergent.offset());
            }
        });
        return gaps;
    }

    private void requireAcceptable(TopicPartition partition, long position, long start) {
        String gap = "offsets %d to %d of %s were deleted before the job read them"
                .formatted(position, start - 1, name(partition));
        if (topics.tables().contains(partition.topic())) {
            if (!acceptsTableGaps) {
                throw new Failure("The table may lack changes: " + gap
                        + ". Write its rows again if you can, and go on with `kmerge run --accept-table-gaps`.");
            }
            LOG.warn("Accepted: {}.", gap);
        } else if (!topics.sources().contains(partition.topic())) {
            throw Layout.needsReset(gap);
        }
    }

    private static String name(TopicPartition partition) {
        return "partition " + partition.partition() + " of '" + partition.topic() + "'";
    }
}
