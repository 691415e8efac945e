package dev.kmerge.unmatched.letters;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import dev.kmerge.streams.topology.SourceRecords;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/** Reads the dead letters of the unmatched topic that have not been replayed. */
public final class LetterReader implements AutoCloseable {
    private final TopicReader reader;
    private final RowDecoder decoder;
    private final ReplayLog replayLog;
    private final long since;
    private long unreadable;

    public LetterReader(Job job, Formats formats, Cluster cluster, ReplayLog replayLog, @Nullable Instant since) {
        Sink topic = job.unmatched();
        this.replayLog = replayLog;
        this.since = since == null ? Long.MIN_VALUE : since.toEpochMilli();
        decoder = formats.decoder(Source.plain(topic.topic(), topic.format(), DeadLetter.SCHEMA));
        reader = new TopicReader(cluster, topic.topic());
        if (since != null) {
            reader.seek(since);
        }
    }

    public void readToEnd(IsolationLevel endsAs, Consumer<Letter> each) {
        reader.readToEnd(endsAs, record -> {
            if (record.timestamp() >= since
                    && !replayLog.has(record.partition(), record.offset(), record.timestamp())) {
                Row row = decode(record);
                if (row == null) {
                    unreadable++;
                } else {
                    DeadLetter content = DeadLetter.read(row, SourceRecords.headers(record.headers()));
                    each.accept(new Letter(record.partition(), record.offset(), record.timestamp(), content));
                }
            }
        });
    }

    private @Nullable Row decode(ConsumerRecord<byte[], byte[]> record) {
        try {
            return decoder.decode(record.partition(), record.offset(), null, record.value());
        } catch (BadRecord e) {
            return null;
        }
    }

    /** How many records were not dead letters in the topic's format. */
    public long unreadable() {
        return unreadable;
    }

    @Override
    public void close() {
        reader.close();
    }
}
