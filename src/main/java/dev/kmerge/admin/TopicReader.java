package dev.kmerge.admin;

import com.google.common.collect.Maps;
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
        partitions = cluster.topics().partitions(topic);
        consumer = cluster.consumer();
        consumer.assign(partitions);
    }

    /** Gives all that a topic holds once its open transactions have ended. One that does not exist holds nothing. */
    public static void readAll(Cluster cluster, String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        readFrom(cluster, topic, Map.of(), each);
    }

    /** As {@link #readAll}, from these offsets on. Returns the ends that it has reached. */
    public static Map<TopicPartition, Long> readFrom(
            Cluster cluster,
            String topic,
            Map<TopicPartition, Long> offsets,
            Consumer<ConsumerRecord<byte[], byte[]>> each) {
        Map<TopicPartition, Long> ends = cluster.topics()
                .offsets(
                        TopicAdmin.partitionsOf(
                                cluster.topics().describe(List.of(topic)).values()),
                        OffsetSpec.latest(),
                        IsolationLevel.READ_UNCOMMITTED);
        if (ends.entrySet().stream().anyMatch(end -> end.getValue() > offsets.getOrDefault(end.getKey(), 0L))) {
            try (TopicReader reader = new TopicReader(cluster, topic)) {
                reader.seek(offsets);
                reader.readTo(ends, each);
            }
        }
        return ends;
    }

    /** Returns once the transactions that are open in a topic now have ended. */
    public static void awaitTransactions(Cluster cluster, String topic) {
        if (cluster.topics().find(topic).isPresent()) {
            readFrom(cluster, topic, cluster.topics().ends(List.of(topic), IsolationLevel.READ_COMMITTED), _ -> {});
        }
    }

    /** Skips what lies before these offsets. */
    public void seek(Map<TopicPartition, Long> offsets) {
        Maps.filterKeys(offsets, partitions::contains).forEach(consumer::seek);
    }

    /** Skips what was written before {@code time}. */
    public void seek(Instant time) {
        OffsetSpec since = OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()));
        Map<TopicPartition, Long> ends =
                cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        cluster.topics()
                .offsets(partitions, since, IsolationLevel.READ_COMMITTED)
                .forEach((partition, offset) ->
                        consumer.seek(partition, offset < 0 ? ends.getOrDefault(partition, 0L) : offset));
    }

    /** Reads on to the end of what is committed now. */
    public void readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> each) {
        readToEnd(IsolationLevel.READ_COMMITTED, each);
    }

    /** With {@code READ_UNCOMMITTED} ends, it also waits for the outcome of the transactions that are open now. */
    public void readToEnd(IsolationLevel endsAs, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        readTo(cluster.topics().offsets(partitions, OffsetSpec.latest(), endsAs), each);
    }

    /** Reads on until it has come to these offsets. It may give records past them. */
    public void readTo(Map<TopicPartition, Long> targets, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        Map<TopicPartition, Long> ends = Maps.filterKeys(targets, partitions::contains);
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
