package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.codec.json.JsonNotations;
import dev.kmerge.codec.json.JsonRows;
import dev.kmerge.codec.registry.Registry;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.Source.Envelope;
import dev.kmerge.spec.Source.KeyFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParseException;

/** Makes the decoder of each source and the encoder of each sink. Threads may share it, but not what it makes. */
public final class Formats implements AutoCloseable {
    private final RowSchemas rowSchemas = new RowSchemas();
    private final Registry registry;
    private final Map<Source, Schema> jsonKeyTypes = new ConcurrentHashMap<>();

    private volatile Map<String, List<WriterSchema>> histories = Map.of();

    /** Formats for a cluster with these client properties, among them the registry's. */
    public Formats(Map<String, String> properties) {
        registry = new Registry(properties);
    }

    public RowSchemas rowSchemas() {
        return rowSchemas;
    }

    /**
     * From now on, decoding and encoding wait for a registry that is down, until {@link #close}. Before, they give up
     * with a {@link Failure} after a few seconds.
     */
    public void waitOutOutages() {
        registry.waitOutOutages();
    }

    /** Gives a key column that is read from JSON this type, unless the source's schema gives it another. */
    public void expectKey(Source source, Schema type) {
        jsonKeyTypes.put(source, type);
    }

    private Schema jsonKeyType(Source source) {
        return jsonKeyTypes.getOrDefault(source, Schema.create(Schema.Type.STRING));
    }

    /** The row schema of the source's rows: its own schema or the registry's latest, with the key column if it has one. */
    public RowSchema rowSchemaOf(Source source) {
        Schema row = source.schema() != null ? declaredRow(source, source.schema()) : latestRow(source);
        String column = source.keyColumn();
        if (column == null) {
            return rowSchemas.of(row);
        } else if (row.getField(column) != null && source.keyFormat() != KeyFormat.JSON) {
            throw new Misuse("The rows of '" + source.topic() + "' have a column '" + column
                    + "' already; leave out 'key_column', or give it another name.");
        }
        try {
            return rowSchemas.of(KeyColumn.prepend(column, keyType(source, column), row));
        } catch (SchemaParseException e) {
            throw new Misuse("'" + column + "' cannot name a column in Avro; use letters, digits and _.");
        }
    }

    /** Bare Avro has no other word of its writer, so there the file describes the whole change event. */
    private static Schema declaredRow(Source source, Schema schema) {
        Schema row = source.envelope() == Envelope.DEBEZIUM ? Debezium.rowOf(schema) : null;
        if (row == null && source.envelope() == Envelope.DEBEZIUM && source.format() == Format.AVRO) {
            throw new Misuse("Debezium writes 'format: avro-confluent' or 'format: json'; to read '" + source.topic()
                    + "' as bare Avro, its schema must describe the whole change event.");
        }
        return requireNonNullElse(row, schema);
    }

    private Schema latestRow(Source source) {
        String subject = source.topic() + "-value";
        Schema latest = latest(
                subject, "if the topic is avro-confluent and still empty, give a schema file, else check its format");
        if (latest.getType() != Schema.Type.RECORD) {
            throw new Failure("The subject '" + subject + "' describes "
                    + latest.getType().getName() + ", not a record.");
        }
        Schema row = source.envelope() == Envelope.DEBEZIUM ? Debezium.rowOf(latest) : latest;
        if (row == null) {
            throw new Misuse("The subject '" + subject + "' is not a Debezium change event; leave out 'envelope'.");
        }
        return row;
    }

    private Schema keyType(Source source, String column) {
        if (source.keyFormat() != KeyFormat.AVRO_CONFLUENT) {
            return KeyColumn.typeOf(source, jsonKeyType(source));
        }
        String subject = source.topic() + "-key";
        try {
            return KeyColumn.typeIn(latest(subject, "check 'key_format'"), column);
        } catch (BadRecord e) {
            throw new Misuse("The subject '" + subject + "' does not fit 'key_column': " + e.cause() + ".");
        }
    }

    private Schema latest(String subject, String advice) {
        return registry.latest(subject)
                .orElseThrow(
                        () -> new Failure("The schema registry has no subject '" + subject + "'; " + advice + "."));
    }

    /** Decoders that are made from now on know how these topics were written, oldest stretch first. */
    public void useHistories(Map<String, List<WriterSchema>> byTopic) {
        histories = byTopic;
    }

    /** The ways in which the source's topic has been written, but for today's. */
    public List<WriterSchema> earlierSchemas(Source source) {
        return histories.getOrDefault(source.topic(), List.of()).stream()
                .filter(written -> !written.isThatOf(source))
                .toList();
    }

    /** Gives every row in the source's schema of today. */
    public RowDecoder decoder(Source source) {
        // Records in any other format than bare Avro tell their own columns.
        return decoder(
                source, written -> written.format() == Format.AVRO || written.format() != source.format(), () -> {
                    if (source.schema() == null) {
                        return UnaryOperator.identity();
                    }
                    RowSchema today = rowSchemaOf(source);
                    PerRowSchema<UnaryOperator<Row>> evolutions =
                            new PerRowSchema<>(rowSchema -> Evolution.of(rowSchema, today));
                    return row -> evolutions.get(row.rowSchema()).apply(row);
                });
    }

    /** Gives every row with the columns that it was written with. */
    public RowDecoder decoderAsWritten(Source source) {
        return decoder(source, _ -> true, UnaryOperator::identity);
    }

    private RowDecoder decoder(Source source, Predicate<WriterSchema> matters, Supplier<UnaryOperator<Row>> evolution) {
        RowDecoder today = plainDecoder(source);
        if (earlierSchemas(source).stream().noneMatch(matters)) {
            return today;
        }
        List<HistoryDecoder.Stretch> stretches = new ArrayList<>();
        for (WriterSchema written : histories.getOrDefault(source.topic(), List.of())) {
            if (written.isThatOf(source) || !matters.test(written)) {
                stretches.add(new HistoryDecoder.Stretch(written, today, UnaryOperator.identity()));
            } else {
                try {
                    stretches.add(new HistoryDecoder.Stretch(
                            written,
                            plainDecoder(source.writtenAs(written.format(), written.schema())),
                            evolution.get()));
                } catch (Misuse _) {
                    // It needs a registry that is no longer given, or does not suit today's envelope.
                }
            }
        }
        stretches.add(new HistoryDecoder.Stretch(
                new WriterSchema(source.format(), source.schema(), null), today, UnaryOperator.identity()));
        return new HistoryDecoder(stretches);
    }

    private RowDecoder plainDecoder(Source source) {
        if (source.format() == Format.AVRO_CONFLUENT || source.keyFormat() == KeyFormat.AVRO_CONFLUENT) {
            registry.requireAddress();
        }
        Schema schema = source.schema();
        RowSchema reader = schema == null ? null : rowSchemas.of(valueRow(source, schema));
        RowDecoder values = switch (source.format()) {
            case AVRO -> new AvroRows(rowSchemas, requireNonNull(schema), 0, source.envelope(), null);
            case AVRO_CONFLUENT -> new ConfluentRows(registry, rowSchemas, source.envelope(), reader);
            case JSON -> new JsonRows(rowSchemas, requireNonNull(reader), source.envelope());
        };
        RowDecoder rows = source.keyColumn() == null
                ? values
                : new KeyColumn(values, source, rowSchemas, registry, jsonKeyType(source));
        return new SourceDecoder(rows, source, reader, registry);
    }

    /** The columns that come from the value. */
    private static Schema valueRow(Source source, Schema schema) {
        Schema row = declaredRow(source, schema);
        return source.keyColumn() == null ? row : KeyColumn.without(source.keyColumn(), row);
    }

    public RowEncoder encoder(Sink sink) {
        return switch (sink.format()) {
            case AVRO -> (rowSchema, avro) -> avro.toArray();
            case AVRO_CONFLUENT -> confluentEncoder(sink.topic() + "-value");
            case JSON -> jsonEncoder();
        };
    }

    /** An encoder for trying rows out. It leaves out the registry's frame, and so registers no schema. */
    public RowEncoder trialEncoder(Sink sink) {
        return encoder(sink.format() == Format.JSON ? sink : new Sink(sink.topic(), Format.AVRO));
    }

    private RowEncoder confluentEncoder(String subject) {
        registry.requireAddress();
        PerRowSchema<byte[]> headers = new PerRowSchema<>(
                rowSchema -> Frame.header(registry.idOf(subject, JsonNotations.without(rowSchema.schema()))));
        return (rowSchema, avro) -> Frame.wrap(headers.get(rowSchema), avro);
    }

    private static RowEncoder jsonEncoder() {
        PerRowSchema<JsonEncoder> encoders =
                new PerRowSchema<>(rowSchema -> new JsonEncoder(rowSchema.schema(), JsonEncoder.Times.NUMBERS));
        Output json = new Output(512);
        return (rowSchema, avro) -> {
            encoders.get(rowSchema).encode(new Input(avro.bytes(), 0), json.clear());
            return json.toArray();
        };
    }

    /** Ends all waiting for the registry: a decoder or an encoder that is retrying throws a {@link Failure}. */
    @Override
    public void close() {
        registry.close();
    }
}
