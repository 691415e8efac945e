package dev.kmerge.trials;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The source topics of all trials. */
enum Topic {
    READINGS(fields("Reading").requiredLong("id").optionalString("station").requiredLong("time")),
    STATIONS(
            fields("Station").requiredString("station").requiredString("region").requiredLong("height")),
    REGIONS(fields("Region").requiredString("region").requiredLong("rank")),
    CALIBRATIONS(
            fields("Calibration").requiredString("station").requiredLong("time").requiredLong("gain"));

    @SuppressWarnings("ImmutableEnumChecker")
    final Schema schema;

    Topic(SchemaBuilder.FieldAssembler<Schema> fields) {
        schema = fields.endRecord();
    }

    private static SchemaBuilder.FieldAssembler<Schema> fields(String name) {
        return SchemaBuilder.record(name).fields();
    }

    /** The row in bare Avro. */
    byte[] encode(Object... cells) {
        GenericRecord row = new GenericData.Record(schema);
        IntStream.range(0, cells.length).forEach(i -> row.put(i, cells[i]));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new GenericDatumWriter<>(schema).write(row, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    ProducerRecord<byte[], byte[]> record(@Nullable String key, byte @Nullable [] value) {
        return new ProducerRecord<>(toString(), key == null ? null : key.getBytes(UTF_8), value);
    }

    /** A topology's entry that joins this table. */
    String joined(String format, String options) {
        String how = switch (this) {
            case CALIBRATIONS -> "merge_asof: {on: time, by: station";
            case REGIONS -> "merge: {on: region";
            default -> "merge: {on: station";
        };
        return "{%s, table: {topic: %s, schema: %2$s.avsc, format: %s}, %s}}".formatted(how, this, format, options);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
