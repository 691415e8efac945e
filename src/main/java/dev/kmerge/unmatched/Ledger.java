package dev.kmerge.unmatched;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.Stored;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters have been replayed. An entry's key is the unmatched topic's id and the letter's partition and offset,
 * so a topic that is made anew starts with a clean sheet.
 */
final class Ledger implements AutoCloseable {
    private static final byte[] ENTRY = {Stored.VERSION};

    private final Cluster cluster;
    private final String topic;
    private final byte[] topicId;
    private final OffsetSet replayed = new OffsetSet();
    private @Nullable TopicReader reader;
    private long size;

    Ledger(Job job, Cluster cluster, Uuid unmatchedId) {
        this.cluster = cluster;
        topic = new JobTopics(job).replayed();
        topicId = new Output()
                .writeSortable(unmatchedId.getMostSignificantBits())
                .writeSortable(unmatchedId.getLeastSignificantBits())
                .toArray();
    }

    /** Reads the new entries, and returns whether there were any. */
    boolean catchUp(IsolationLevel endsAs) {
        long before = size;
        if (reader == null && cluster.topics().find(topic).isPresent()) {
            reader = new TopicReader(cluster, topic);
        }
        if (reader != null) {
            reader.readToEnd(endsAs, this::note);
        }
        return size > before;
    }

    private void note(ConsumerRecord<byte[], byte[]> entry) {
        if (entry.value() == null) {
            return;
        }
        try {
            Stored.requireKnown(new Input(entry.value(), 0).readByte());
            Input key = new Input(requireNonNullElse(entry.key(), ENTRY), 0);
            if (Arrays.equals(key.readFixed(topicId.length), topicId)) {
                replayed.add(key.readInt(), key.readLong());
                size++;
            }
        } catch (BadRecord e) {
            throw new Failure("The topic '" + topic + "' holds something that kmerge did not write.", e);
        }
    }

    boolean has(int partition, long offset) {
        return replayed.contains(partition, offset);
    }

    /** The record that enters a letter. */
    ProducerRecord<byte[], byte[]> entryFor(Letter letter) {
        Output key = new Output(32).writeFixed(topicId).writeLong(letter.partition());
        return new ProducerRecord<>(topic, 0, key.writeLong(letter.offset()).toArray(), ENTRY);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
