package dev.kmerge.unmatched.letters;

import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.store.OffsetSet;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters have been replayed. An entry's key is the unmatched topic's id and the letter's partition and offset,
 * so a topic that is made anew starts with a clean sheet. Where topics have no ids, the letter's time is added for that.
 */
public final class ReplayLog implements AutoCloseable {
    private static final byte[] ENTRY = {StoredFormat.VERSION};

    private final Cluster cluster;
    private final String topic;
    private final byte[] topicId;
    private final OffsetSet replayed = new OffsetSet();
    private final LongSet replayedWithTime = new LongOpenHashSet();
    private final boolean hasTopicId;
    private @Nullable TopicReader reader;
    private long size;

    public ReplayLog(Job job, Cluster cluster, Uuid unmatchedId) {
        this.cluster = cluster;
        topic = new JobTopics(job).replayed();
        hasTopicId = !unmatchedId.equals(Uuid.ZERO_UUID);
        topicId = new Output()
                .writeSortable(unmatchedId.getMostSignificantBits())
                .writeSortable(unmatchedId.getLeastSignificantBits())
                .toArray();
    }

    /** Reads the new entries, and returns whether there were any. */
    public boolean catchUp(IsolationLevel endsAs) {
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
            StoredFormat.requireKnown(new Input(entry.value(), 0).readByte());
            Input key = new Input(requireNonNullElse(entry.key(), ENTRY), 0);
            if (Arrays.equals(key.readFixed(topicId.length), topicId)) {
                int partition = key.readInt();
                long offset = key.readLong();
                if (key.remaining() > 0) {
                    replayedWithTime.add(hashOf(partition, offset, key.readLong()));
                } else {
                    replayed.add(partition, offset);
                }
                size++;
            }
        } catch (BadRecord e) {
            throw new Failure("The topic '" + topic + "' holds something that kmerge did not write.", e);
        }
    }

    public boolean has(int partition, long offset, long time) {
        return replayed.contains(partition, offset)
                || (!hasTopicId && replayedWithTime.contains(hashOf(partition, offset, time)));
    }

    private static long hashOf(int partition, long offset, long time) {
        return Hashing.komihash5_0().hashLongLongLongToLong(partition, offset, time);
    }

    /** The record that enters a letter. */
    public ProducerRecord<byte[], byte[]> entryFor(Letter letter) {
        Output key = new Output(32).writeFixed(topicId).writeLong(letter.partition());
        key.writeLong(letter.offset());
        return new ProducerRecord<>(topic, 0, (hasTopicId ? key : key.writeLong(letter.time())).toArray(), ENTRY);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
