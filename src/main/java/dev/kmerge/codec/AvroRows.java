package dev.kmerge.codec;

import dev.kmerge.spec.Source.Envelope;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the values that one writer's schema describes. */
final class AvroRows implements RowDecoder {
    /** A field of a change event that holds a row or null. */
    private record Image(Schema.Field field, RowSchema rowSchema, UnaryOperator<Row> evolution) {}

    private final RowSchema writer;
    private final int start;
    private final UnaryOperator<Row> evolution;
    private final Schema.@Nullable Field op;
    private final @Nullable Image before;
    private final @Nullable Image after;

    /**
     * @param start where the Avro binary starts in a value
     * @param reader null to leave rows in the writer's row schema
     */
    AvroRows(RowSchemas rowSchemas, Schema schema, int start, Envelope envelope, @Nullable RowSchema reader) {
        this.writer = rowSchemas.of(schema);
        this.start = start;
        boolean event = Debezium.rowOf(schema) != null;
        boolean unwrap = event && envelope == Envelope.DEBEZIUM;
        op = unwrap ? schema.getField("op") : null;
        before = unwrap ? image(rowSchemas, schema, "before", reader) : null;
        after = unwrap ? image(rowSchemas, schema, "after", reader) : null;
        if (envelope == Envelope.DEBEZIUM) {
            evolution = Evolution.refusing(Debezium.ABSENT);
        } else if (event && reader != null && reader.schema().getField("after") == null) {
            evolution = Evolution.refusing(Debezium.NEEDED);
        } else {
            evolution = towards(reader, writer);
        }
    }

    private static @Nullable Image image(RowSchemas rowSchemas, Schema event, String name, @Nullable RowSchema reader) {
        Schema row = Debezium.recordIn(event, name);
        return row == null
                ? null
                : new Image(event.getField(name), rowSchemas.of(row), towards(reader, rowSchemas.of(row)));
    }

    private static UnaryOperator<Row> towards(@Nullable RowSchema reader, RowSchema writer) {
        return reader == null ? UnaryOperator.identity() : Evolution.of(writer, reader);
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        if (value == null) {
            return null;
        }
        Row whole = writer.check(value, start);
        if (op == null) {
            return evolution.apply(whole);
        }
        Input code = valueOf(whole, op);
        if (Debezium.deletes(code == null ? "" : code.readString())) {
            return null;
        }
        Row row = rowIn(whole, after);
        if (row == null) {
            throw new BadRecord(Debezium.NO_ROW);
        }
        return row;
    }

    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        return value == null ? null : rowIn(writer.check(value, start), before);
    }

    private static @Nullable Row rowIn(Row event, @Nullable Image image) {
        Input in = image == null ? null : valueOf(event, image.field());
        if (image == null || in == null) {
            return null;
        }
        byte[] row = in.readFixed(event.offsetOf(image.field().pos() + 1) - in.position());
        return image.evolution().apply(image.rowSchema().trust(row, 0));
    }

    private static @Nullable Input valueOf(Row event, Schema.Field field) {
        Input in = event.at(field.pos());
        Schema type = field.schema();
        return type.isUnion() && type.getTypes().get(in.readInt()).getType() == Schema.Type.NULL ? null : in;
    }
}
