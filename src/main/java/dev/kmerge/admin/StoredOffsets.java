package dev.kmerge.admin;

import com.google.common.collect.Sets;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.store.StoredFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The job's own copy of its group's offsets, which Kafka forgets once no copy has run for a week. Every transaction that
 * commits offsets writes them here too.
 */
public final class StoredOffsets {
    private StoredOffsets() {}

    public static ProducerRecord<byte[], byte[]> record(JobTopics topics, TopicPartition partition, long offset) {
        return new ProducerRecord<>(
                topics.offsets(),
                0,
                new Output()
                        .writeString(partition.topic())
                        .writeLong(partition.partition())
                        .toArray(),
                StoredFormat.begin(new Output()).writeLong(offset).toArray());
    }

    static Map<TopicPartition, Long> read(Cluster cluster, JobTopics topics) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        TopicReader.readAll(cluster, topics.offsets(), record -> {
            Input key = new Input(record.key(), 0);
            offsets.put(
                    new TopicPartition(key.readString(), key.readInt()),
                    StoredFormat.open(record.value()).readLong());
        });
        return offsets;
    }

    /** A partition that is left out starts from 0, should it come to exist again. */
    static void replace(Cluster cluster, JobTopics topics, Map<TopicPartition, Long> offsets) {
        Set<TopicPartition> others = Sets.difference(read(cluster, topics).keySet(), offsets.keySet());
        try (TopicWriter writer = new TopicWriter(cluster)) {
            others.forEach(partition -> writer.write(record(topics, partition, 0)));
            offsets.forEach((partition, offset) -> writer.write(record(topics, partition, offset)));
        }
    }
}
