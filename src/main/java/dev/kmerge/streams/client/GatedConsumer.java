package dev.kmerge.streams.client;

import com.google.common.collect.Maps;
import dev.kmerge.admin.BoundedConsumer;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.topology.Bundle;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * A stream thread's consumer. It keeps each task's readings paused while its {@link Gate} is shut, stops at the end of a
 * bounded run, and hands over each partition's records as one {@link Bundle}.
 */
final class GatedConsumer extends BoundedConsumer {
    private final ClusterHost host;
    private final boolean leavesGroup;
    private final OffsetRecovery recovery;
    private final String stream;
    private final String repartitionTopic;
    private final Set<String> indexes;
    private final Set<String> queues;
    private final Set<TopicPartition> pausedByStreams = new HashSet<>();
    /** Where a partition was stopped, as its next reading may not be joined yet. */
    private final Map<TopicPartition, Long> stoppedAt = new HashMap<>();

    GatedConsumer(Map<String, Object> settings, JobTopics topics, ClusterHost host, OffsetRecovery recovery) {
        Map<String, Object> strict = new HashMap<>(settings);
        strict.put("auto.offset.reset", "none"); // or a lost position would repeat or skip records without a word
        super(strict);
        this.recovery = recovery;
        leavesGroup = settings.get("group.instance.id") == null;
        this.host = host;
        stream = topics.job().stream().topic();
        repartitionTopic = topics.repartitionTopic();
        indexes = Set.copyOf(topics.indexes());
        queues = Set.copyOf(topics.queues());
    }

    @Override
    public void subscribe(Collection<String> topics, ConsumerRebalanceListener streams) {
        super.subscribe(topics, new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                recovery.onAssigned(GatedConsumer.this, assignment());
                streams.onPartitionsAssigned(partitions);
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                streams.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                streams.onPartitionsLost(partitions);
            }
        });
    }

    /** Kafka Streams keeps a thread that has failed in the group, where it holds up the others and a reset. */
    @Override
    public void close(CloseOptions options) {
        super.close(options.withGroupMembershipOperation(
                leavesGroup ? CloseOptions.GroupMembershipOperation.LEAVE_GROUP : options.groupMembershipOperation()));
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        super.pause(partitions);
        pausedByStreams.addAll(partitions);
    }

    /** Kafka Streams resumes a partition when it starts the task, which may be long before the gate opens. */
    @Override
    public void resume(Collection<TopicPartition> partitions) {
        partitions.forEach(pausedByStreams::remove);
        super.resume(
                partitions.stream().filter(partition -> !isGated(partition)).toList());
    }

    private boolean isGated(TopicPartition partition) {
        return partition.topic().equals(stream) || partition.topic().equals(repartitionTopic);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        steer();
        Duration longest = host.pace().beforePoll(System.currentTimeMillis(), timeout);
        try {
            ConsumerRecords<byte[], byte[]> polled = super.poll(longest);
            return bundle(polled, System.currentTimeMillis());
        } catch (OffsetOutOfRangeException e) {
            return passOver(recovery.recover(this, e));
        }
    }

    /** A gap is committed as records are: in one transaction with what it gives, which for the stream is a dead letter. */
    private ConsumerRecords<byte[], byte[]> passOver(Map<TopicPartition, Bundle.Gap> gaps) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> carriers = new HashMap<>();
        gaps.forEach((partition, gap) -> carriers.put(
                partition,
                List.of(carrier(
                        partition,
                        gap.start(),
                        Optional.empty(),
                        partition.topic().equals(stream) ? gap : new Bundle.Polled(List.of())))));
        return new ConsumerRecords<>(carriers, Maps.transformValues(gaps, gap -> new OffsetAndMetadata(gap.end())));
    }

    /** Moves the gates on, and pauses or resumes the readings behind each. */
    private void steer() {
        long now = System.currentTimeMillis();
        Set<TopicPartition> paused = paused();
        Set<TopicPartition> assigned = assignment();
        boolean isWaiting = assigned.isEmpty() || !paused.isEmpty();
        for (TopicPartition partition : assigned) {
            if (isGated(partition)) {
                boolean flows = admits(partition, now);
                if (flows && paused.contains(partition)) {
                    super.resume(List.of(partition));
                } else if (!flows && !paused.contains(partition)) {
                    super.pause(List.of(partition));
                    isWaiting = true;
                }
            }
        }
        if (isWaiting) {
            host.pace().stayAlert(now);
        }
    }

    private boolean admits(TopicPartition partition, long now) {
        Gate gate = host.gateOf(partition.partition());
        if (gate == null || pausedByStreams.contains(partition)) {
            return false;
        }
        if (!gate.isOpen()) {
            stoppedAt.remove(partition); // a task that starts again goes back to what was committed
        }
        advance(gate, partition);
        return gate.admitsReadings() && stoppedAt.getOrDefault(partition, -1L) < limit(gate, partition, now);
    }

    private void advance(Gate gate, TopicPartition readings) {
        gate.advance((index, end) -> hasReached(index, end, readings.partition()));
    }

    private long limit(Gate gate, TopicPartition readings, long now) {
        return host.isBounded() && readings.topic().equals(stream)
                ? host.backlogEnd(readings.partition())
                : gate.limit(readings, now);
    }

    private boolean hasReached(TopicPartition index, long target, int task) {
        if (host.isBroadcast(index.topic())) {
            return host.broadcastPosition(index) >= target;
        }
        try {
            return index.partition() != task || position(index, Duration.ZERO) >= target;
        } catch (org.apache.kafka.common.errors.TimeoutException | NoOffsetForPartitionException notYetKnown) {
            return false;
        }
    }

    private ConsumerRecords<byte[], byte[]> bundle(ConsumerRecords<byte[], byte[]> polled, long now) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> bundled = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>(polled.nextOffsets());
        // Before any gate moves on, it must know what is on its way.
        for (TopicPartition partition : polled.partitions()) {
            if (indexes.contains(partition.topic())) {
                bundled.put(partition, polled.records(partition));
                Gate gate = host.gateOf(partition.partition());
                if (gate != null) {
                    gate.delivered(
                            partition.topic(),
                            polled.records(partition).getLast().offset());
                }
            }
        }
        Maps.filterKeys(polled.nextOffsets(), partition -> !indexes.contains(partition.topic()))
                .forEach((partition, next) -> {
                    List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
                    if (partition.topic().equals(stream)) {
                        host.pace().lags(currentLag(partition).orElse(0));
                    }
                    int count = isGated(partition) ? countAdmitted(partition, records, now) : records.size();
                    if (count < records.size()) {
                        next = new OffsetAndMetadata(
                                records.get(count).offset(), records.get(count).leaderEpoch(), "");
                        nextOffsets.put(partition, next);
                        seek(partition, next.offset());
                        stoppedAt.put(partition, next.offset());
                        records = records.subList(0, count);
                    }
                    // Packs are bundles already, and one at a time they leave room for commits.
                    bundled.put(
                            partition,
                            queues.contains(partition.topic()) && count > 0
                                    ? records
                                    : List.of(carrier(partition, records, next)));
                });
        return new ConsumerRecords<>(bundled, nextOffsets);
    }

    private int countAdmitted(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, long now) {
        Gate gate = host.gateOf(partition.partition());
        if (gate == null) {
            return 0;
        }
        advance(gate, partition); // the poll may have slept through watermarks
        long limit = limit(gate, partition, now);
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= limit) {
            count--;
        }
        return count;
    }

    /**
     * A bundle has the offset of its first record, which Kafka Streams commits while the bundle is queued. An empty one
     * makes it commit past transaction markers, so that a committed offset always reaches its topic's end.
     */
    private static ConsumerRecord<byte[], byte[]> carrier(
            TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
        return records.isEmpty()
                ? carrier(partition, next.offset(), next.leaderEpoch(), new Bundle.Polled(records))
                : carrier(
                        partition,
                        records.getFirst().offset(),
                        records.getFirst().leaderEpoch(),
                        new Bundle.Polled(records));
    }

    private static ConsumerRecord<byte[], byte[]> carrier(
            TopicPartition partition, long offset, Optional<Integer> epoch, Bundle bundle) {
        Headers headers = new RecordHeaders(new Header[] {bundle});
        return new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                offset,
                System.currentTimeMillis(),
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                new byte[0],
                headers,
                epoch);
    }
}
