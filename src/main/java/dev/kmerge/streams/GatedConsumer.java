package dev.kmerge.streams;

import dev.kmerge.admin.JobTopics;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A stream thread's consumer. It keeps each task's readings paused while its {@link Gate} is shut, stops at the end of a
 * bounded run, and hands over each partition's records as one {@link Bundle}.
 */
final class GatedConsumer extends KafkaConsumer<byte[], byte[]> {
    private final ClusterHost host;
    private final String stream;
    private final String shuffle;
    private final Set<String> indexes;
    private final Set<String> queues;
    private final Set<TopicPartition> pausedByStreams = new HashSet<>();
    private final Set<TopicPartition> ended = new HashSet<>();

    GatedConsumer(Map<String, Object> settings, JobTopics topics, ClusterHost host) {
        super(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.host = host;
        stream = topics.job().stream().topic();
        shuffle = topics.shuffle();
        indexes = Set.copyOf(topics.indexes());
        queues = Set.of(shuffle, topics.changes());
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
        return partition.topic().equals(stream) || partition.topic().equals(shuffle);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        steer();
        Duration longest = host.pace().beforePoll(System.currentTimeMillis(), timeout);
        ConsumerRecords<byte[], byte[]> records = bundle(super.poll(longest));
        if (longest.compareTo(timeout) > 0 && !records.isEmpty()) {
            steer(); // after a long sleep, the gates are milestones behind
        }
        return records;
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
            ended.remove(partition); // a task that starts again goes back to what was committed
        }
        gate.advance(now, (index, end) -> hasReached(index, end, partition.partition()));
        return gate.admitsReadings() && !ended.contains(partition);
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

    private ConsumerRecords<byte[], byte[]> bundle(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> bundled = new HashMap<>();
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>(polled.nextOffsets());
        polled.nextOffsets().forEach((partition, next) -> {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            if (indexes.contains(partition.topic())) {
                Gate gate = host.gateOf(partition.partition());
                if (!records.isEmpty()) {
                    bundled.put(partition, records);
                    if (gate != null) {
                        gate.delivered(
                                partition.topic(),
                                records.get(records.size() - 1).offset());
                    }
                }
                return;
            }
            if (queues.contains(partition.topic()) && !records.isEmpty()) {
                // Packs are bundles already, and one at a time they leave room for commits.
                bundled.put(partition, records);
                return;
            }
            if (partition.topic().equals(stream)) {
                host.pace().lags(currentLag(partition).orElse(0));
            }
            int count = countWithinBounds(partition, records);
            if (count < records.size()) {
                next = new OffsetAndMetadata(
                        records.get(count).offset(), records.get(count).leaderEpoch(), "");
                nextOffsets.put(partition, next);
                seek(partition, next.offset());
                ended.add(partition);
            }
            bundled.put(partition, List.of(carrier(partition, records.subList(0, count), next)));
        });
        return new ConsumerRecords<>(bundled, nextOffsets);
    }

    private int countWithinBounds(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        int count = records.size();
        if (host.isBounded() && partition.topic().equals(stream)) {
            while (count > 0 && records.get(count - 1).offset() >= host.backlogEnd(partition.partition())) {
                count--;
            }
        }
        return count;
    }

    /**
     * A bundle has the offset of its first record, which Kafka Streams commits while the bundle is queued. An empty one
     * makes it commit past transaction markers, so that a committed offset always reaches its topic's end.
     */
    private static ConsumerRecord<byte[], byte[]> carrier(
            TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
        long offset = records.isEmpty()
                ? Math.max(0, next.offset() - 1)
                : records.get(0).offset();
        Optional<Integer> epoch =
                records.isEmpty() ? next.leaderEpoch() : records.get(0).leaderEpoch();
        Headers headers = new RecordHeaders(new Header[] {new Bundle.Polled(records)});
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
