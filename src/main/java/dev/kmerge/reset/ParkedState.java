package dev.kmerge.reset;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.admin.TopicWriter;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** The records of a job's new state, kept in one topic until the topics that they are for have been made. */
final class ParkedState {
    private static final String DESTINATION = "kmerge.destination";
    private static final int ANY_PARTITION = -1;

    private ParkedState() {}

    /** The record that stands for {@code record} in the parking topic. */
    static ProducerRecord<byte[], byte[]> wrap(JobTopics topics, ProducerRecord<byte[], byte[]> record) {
        ProducerRecord<byte[], byte[]> parked = new ProducerRecord<>(topics.parked(), 0, record.key(), record.value());
        record.headers().forEach(parked.headers()::add);
        parked.headers()
                .add(
                        DESTINATION,
                        new Output()
                                .writeString(record.topic())
                                .writeLong(requireNonNullElse(record.partition(), ANY_PARTITION))
                                .toArray());
        return parked;
    }

    /** Writes every parked record to its own topic. */
    static void deliver(Cluster cluster, JobTopics topics) {
        try (TopicWriter writer = new TopicWriter(cluster)) {
            TopicReader.readAll(cluster, topics.parked(), parked -> {
                Header header = parked.headers().lastHeader(DESTINATION);
                if (header == null) { // format 1 parks only waiting readings
                    writer.write(new ProducerRecord<>(topics.repartitionTopic(), 0, null, parked.value()));
                    return;
                }
                Input destination = new Input(header.value(), 0);
                String topic = destination.readString();
                int partition = destination.readInt();
                writer.write(new ProducerRecord<>(
                        topic,
                        partition == ANY_PARTITION ? null : partition,
                        parked.key(),
                        parked.value(),
                        parked.headers().remove(DESTINATION)));
            });
        }
    }
}
