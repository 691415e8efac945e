package dev.kmerge.bench;

import dev.kmerge.spec.Format;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** What a workload puts in Kafka. Each row is a function of its number, so none need be kept. */
record Dataset(Feed readings, List<Table> tables, Placement placement, int partitions, Format format) {
    /** Reading number n has the timestamp {@code START + n}. */
    static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

    /** How the readings are spread over their partitions. */
    enum Placement {
        KEYED,
        UNKEYED,
        CRC32
    }

    /** The records of one topic, whose record key is the column {@code key}. */
    record Feed(Schema schema, String key, int count, IntFunction<GenericRecord> row, IntToLongFunction timestamp) {
        String name() {
            return schema.getName();
        }
    }

    /** A table, joined on {@code leftKey}; {@code partner} knows the right answer for any left row. */
    record Table(Feed rows, String leftKey, boolean asOf, Function<GenericRecord, @Nullable GenericRecord> partner) {}

    static Feed readings(Schema schema, String key, int count, IntFunction<GenericRecord> row) {
        return new Feed(schema, key, count, row, number -> START + number);
    }

    /** A table that was complete before the first reading. */
    static Feed table(Schema schema, String key, int count, IntFunction<GenericRecord> row) {
        return new Feed(schema, key, count, row, number -> START - 1);
    }
}
