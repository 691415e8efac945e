package dev.kmerge.spec;

import java.time.Instant;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A topic that the job reads.
 *
 * @param schema the reader's schema; null only where the registry supplies it
 * @param start the time of the first reading to join, or {@link #EARLIEST} or {@link #LATEST}
 */
public record Source(
        String topic,
        Format format,
        @Nullable Schema schema,
        Envelope envelope,
        @Nullable String keyColumn,
        KeyFormat keyFormat,
        List<String> primaryKey,
        Instant start,
        Lines lines) {
    public static final Instant EARLIEST = Instant.MIN;
    public static final Instant LATEST = Instant.MAX;

    /** What a row is wrapped in. */
    public enum Envelope {
        NONE,
        DEBEZIUM,
        CONNECT
    }

    /** How the record key is written, where it becomes a column. */
    public enum KeyFormat {
        STRING,
        INT,
        LONG,
        JSON,
        AVRO_CONFLUENT
    }

    /** The same source, written another way. */
    public Source writtenAs(Format otherFormat, @Nullable Schema otherSchema) {
        return new Source(topic, otherFormat, otherSchema, envelope, keyColumn, keyFormat, primaryKey, start, lines);
    }

    /** A topic of unwrapped rows. */
    public static Source plain(String topic, Format format, @Nullable Schema schema) {
        return new Source(
                topic, format, schema, Envelope.NONE, null, KeyFormat.STRING, List.of(), EARLIEST, Lines.NONE);
    }
}
