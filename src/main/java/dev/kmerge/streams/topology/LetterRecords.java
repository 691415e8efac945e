package dev.kmerge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.admin.TopicLimits;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.spec.Job;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes records of dead letters that the unmatched topic takes. One thread uses it. */
public final class LetterRecords {
    /** The most that Kafka adds to a lone record's key, value and headers. */
    static final int RECORD_OVERHEAD = 96;

    private final String topic;
    private final RowEncoder encoder;
    private final RowSchema rowSchema;
    private final Output row = new Output();

    public LetterRecords(Job job, Formats formats) {
        topic = job.unmatched().topic();
        encoder = formats.encoder(job.unmatched());
        rowSchema = formats.rowSchemas().of(DeadLetter.SCHEMA);
    }

    public ProducerRecord<byte[], byte[]> of(DeadLetter letter, TopicLimits limits, long now) {
        // Compaction would keep only one letter of each join key, and refuse those without one.
        String name = limits.isCompacted() ? letter.origin().place() + "/" + UUID.randomUUID() : letter.key();
        byte[] key = name == null ? null : name.getBytes(UTF_8);
        byte[] value = encoder.encode(rowSchema, letter.write(row));
        int size = RECORD_OVERHEAD + letter.origin().sizeWithoutValue() + (key == null ? 0 : key.length) + value.length;
        Optional<DeadLetter> smaller = size > limits.largestRecord() ? letter.smaller() : Optional.empty();
        if (smaller.isPresent()) {
            return of(smaller.get(), limits, now);
        }
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, null, now, key, value);
        SourceRecords.addHeaders(letter.origin(), record.headers());
        return record;
    }
}
