package dev.kmerge.monitor;

import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.spec.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * Where the whole job stands in its topics.
 *
 * @param lag the offsets that it has still to read, by topic
 * @param lastWritten the timestamp of the newest record of each table's topic that has any
 */
record Positions(Map<String, Long> lag, Map<String, Long> lastWritten) {
    static final Positions UNKNOWN = new Positions(Map.of(), Map.of());

    static Positions read(Cluster cluster, Job job) {
        GroupOffsets groupOffsets = new GroupOffsets(cluster, job);
        Map<String, Long> lag = new HashMap<>();
        for (String topic : lagging(job)) {
            // A table is behind by what an open transaction holds back, too.
            IsolationLevel isolation = new JobTopics(job).tables().contains(topic)
                    ? IsolationLevel.READ_UNCOMMITTED
                    : IsolationLevel.READ_COMMITTED;
            lag.put(topic, groupOffsets.behind(cluster.topics().ends(List.of(topic), isolation)));
        }
        Map<String, Long> lastWritten = new HashMap<>();
        for (String table : new JobTopics(job).tables()) {
            Map<TopicPartition, OffsetSpec> newest =
                    Maps.toMap(cluster.topics().partitions(table), partition -> OffsetSpec.maxTimestamp());
            // Brokers before Kafka 3.0 cannot tell.
            cluster
                    .awaitUnless(cluster.admin().listOffsets(newest).all(), UnsupportedVersionException.class)
                    .orElse(Map.of())
                    .values()
                    .stream()
                    .filter(record -> record.timestamp() >= 0)
                    .forEach(record -> lastWritten.merge(table, record.timestamp(), Math::max));
        }
        return new Positions(lag, lastWritten);
    }

    /** The topics that the job can fall behind in. */
    static List<String> lagging(Job job) {
        JobTopics topics = new JobTopics(job);
        return Stream.concat(topics.sources().stream(), Stream.of(topics.changes(), topics.repartitionTopic()))
                .distinct()
                .toList();
    }

    @Nullable
    Double ageInSeconds(String table, long now) {
        Long written = lastWritten.get(table);
        return written == null ? null : Math.max(0, now - written) / 1000.0;
    }
}
