package dev.kmerge.admin;

import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads the committed records of one topic, from its beginning, outside any consumer group. */
public final class TopicReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(90);

    private final Cluster cluster;
    private final String topic;
    private final List<TopicPartition> partitions;
    private final org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer;

    public TopicReader(Cluster cluster, String topic) {
        this.cluster = cluster;
        this.topic = topic;
        partitions = cluster.partitions(topic);
        consumer = cluster.consumer();
        consumer.assign(partitions);
    }

    /** Skips what was written before {@code time}. */
    public void seek(Instant time) {
        OffsetSpec since = OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()));
        Map<TopicPartition, Long> ends =
                cluster.offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        cluster.offsets(partitions, since, IsolationLevel.READ_COMMITTED)
                .forEach((partition, offset) ->
                        consumer.seek(partition, offset < 0 ? ends.getOrDefault(partition, 0L) : offset));
    }

    /** Reads on to the end of what is committed now. */
    public void readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> each) {
        readToEnd(IsolationLevel.READ_COMMITTED, each);
    }

    /** With {@code READ_UNCOMMITTED} ends, it also waits for the outcome of the transactions that are open now. */
    public void readToEnd(IsolationLevel endsAs, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        Map<TopicPartition, Long> ends = cluster.offsets(partitions, OffsetSpec.latest(), endsAs);
        long lastProgress = System.nanoTime();
        try {
            while (!ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
                if (poll(each)) {
                    lastProgress = System.nanoTime();
                } else if (System.nanoTime() - lastProgress > LONGEST_SILENCE.toNanos()) {
                    throw new Failure("Reading '" + topic + "' at " + cluster.address() + " has made no progress for "
                            + LONGEST_SILENCE.toSeconds() + " s.");
                }
            }
        } catch (KafkaException e) {
            throw cluster.explain(e);
        }
    }

    /** Hands over what arrives within a moment, and returns whether the position moved. */
    public boolean poll(Consumer<ConsumerRecord<byte[], byte[]>> each) {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            records.forEach(each);
            return !records.nextOffsets().isEmpty();
        } catch (KafkaException e) {
            throw cluster.explain(e);
        }
    }

    @Override
    public void close() {
        consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
    }
}
