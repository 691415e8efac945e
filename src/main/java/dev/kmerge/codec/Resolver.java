package dev.kmerge.codec;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.SchemaCompatibilityType;
import org.apache.avro.SchemaCompatibility.SchemaPairCompatibility;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Rewrites rows of any row schema in the reader's row schema, by Avro's rules of resolution. */
public final class Resolver {
    private final RowSchema reader;
    private final PerRowSchema<UnaryOperator<Row>> rewriters = new PerRowSchema<>(this::rewriter);

    public Resolver(RowSchema reader) {
        this.reader = reader;
    }

    public Row resolve(Row row) {
        return row.rowSchema() == reader ? row : rewriters.get(row.rowSchema()).apply(row);
    }

    /** Why rows of {@code writer} cannot all be read as {@code reader}; empty where they can. */
    public static Optional<String> obstacle(Schema writer, Schema reader) {
        SchemaPairCompatibility pair =
                SchemaCompatibility.checkReaderWriterCompatibility(reader, alias(writer, reader));
        if (pair.getType() == SchemaCompatibilityType.COMPATIBLE) {
            return Optional.empty();
        }
        SchemaCompatibility.Incompatibility first =
                pair.getResult().getIncompatibilities().get(0);
        return Optional.of(
                first.getType().name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + first.getMessage());
    }

    /** The writer's schema under the reader's name, since the name of a row means nothing to a join. */
    private static Schema alias(Schema writer, Schema reader) {
        if (writer.getFullName().equals(reader.getFullName())) {
            return writer;
        }
        List<Schema.Field> fields = writer.getFields().stream()
                .map(field -> new Schema.Field(field, field.schema()))
                .toList();
        return Schema.createRecord(reader.getName(), null, reader.getNamespace(), false, fields);
    }

    private UnaryOperator<Row> rewriter(RowSchema writer) {
        GenericData plain = new GenericData();
        GenericDatumReader<Object> decode =
                new GenericDatumReader<>(alias(writer.schema(), reader.schema()), reader.schema(), plain);
        GenericDatumWriter<Object> encode = new GenericDatumWriter<>(reader.schema(), plain);
        return row -> {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            int length = row.bytes().length - row.start();
            try {
                Object datum =
                        decode.read(null, DecoderFactory.get().binaryDecoder(row.bytes(), row.start(), length, null));
                encode.write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
            } catch (IOException | AvroRuntimeException e) {
                throw new BadRecord("its schema does not resolve to the one given (" + e.getMessage() + ")");
            }
            return reader.check(out.toByteArray(), 0);
        };
    }
}
