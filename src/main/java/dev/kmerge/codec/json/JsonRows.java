package dev.kmerge.codec.json;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Debezium;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.Types;
import dev.kmerge.spec.Source.Envelope;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the values of a JSON topic, and takes them out of their envelope. */
public final class JsonRows implements RowDecoder {
    private static final String PAYLOAD = "payload";
    private static final String BEFORE = "before";
    private static final String AFTER = "after";
    private static final String OP = "op";
    private static final String SOURCE = "source";

    private final RowSchemas rowSchemas;
    private final RowSchema rowSchema;
    private final Envelope envelope;
    private final JsonDecoder decoder;
    private final JsonNotations spellings;
    private final Members members = new Members("schema", PAYLOAD, BEFORE, AFTER, OP, SOURCE);
    private final Output avro = new Output(256);
    private @Nullable JsonRows partial;

    public JsonRows(RowSchemas rowSchemas, RowSchema rowSchema, Envelope envelope) {
        this.rowSchemas = rowSchemas;
        this.rowSchema = rowSchema;
        this.envelope = envelope;
        decoder = new JsonDecoder(rowSchema.schema(), envelope != Envelope.NONE);
        spellings = new JsonNotations(rowSchemas, rowSchema, decoder.types());
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        if (value == null) {
            return null;
        }
        return switch (envelope) {
            case NONE -> bareRow(value, 0, value.length);
            case CONNECT -> payload(value);
            case DEBEZIUM -> after(value);
        };
    }

    /** Unless the database logs whole rows, {@code before} holds only the key, so here every column may be null. */
    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        if (value == null || envelope != Envelope.DEBEZIUM || !findEvent(value) || members.isNull(BEFORE)) {
            return null;
        }
        if (partial == null) {
            List<Schema.Field> fields = rowSchema.schema().getFields().stream()
                    .map(JsonRows::optional)
                    .toList();
            partial = new JsonRows(rowSchemas, rowSchemas.of(Types.withFields(rowSchema.schema(), fields)), envelope);
        }
        return partial.row(value, members.from(BEFORE), members.to(BEFORE));
    }

    private static Schema.Field optional(Schema.Field field) {
        Schema.Field optional = new Schema.Field(field.name(), Types.nullable(field.schema()));
        field.aliases().forEach(optional::addAlias);
        return optional;
    }

    private @Nullable Row payload(byte[] value) {
        members.scan(value, 0, value.length);
        if (!members.has(PAYLOAD) || !members.has("schema")) {
            throw new BadRecord(isEvent() ? Debezium.NEEDED : "it has no 'schema' and 'payload'; leave out 'envelope'");
        }
        return members.isNull(PAYLOAD) ? null : bareRow(value, members.from(PAYLOAD), members.to(PAYLOAD));
    }

    private @Nullable Row after(byte[] value) {
        if (!findEvent(value) || Debezium.deletes(members.string(OP))) {
            return null;
        }
        if (members.isNull(AFTER)) {
            throw new BadRecord(Debezium.NO_ROW);
        }
        return row(value, members.from(AFTER), members.to(AFTER));
    }

    /** Finds the members of the change event; false for a tombstone in Connect's wrapper. */
    private boolean findEvent(byte[] value) {
        members.scan(value, 0, value.length);
        boolean wrapped = members.isWrapper();
        if (wrapped && members.isNull(PAYLOAD)) {
            return false;
        } else if (wrapped) {
            members.scan(value, members.from(PAYLOAD), members.to(PAYLOAD));
        }
        if (!members.has(OP)) {
            throw new BadRecord(
                    wrapped
                            ? "it is a plain row in Connect's wrapper, which needs 'envelope: connect'"
                            : Debezium.ABSENT);
        }
        return true;
    }

    /** A row that no envelope should be left around. */
    private Row bareRow(byte[] json, int from, int to) {
        Row row;
        try {
            row = row(json, from, to);
        } catch (BadRecord e) {
            refuseEnvelope(json, from, to);
            throw e;
        }
        if (decoder.mayBeWrapped()) {
            refuseEnvelope(json, from, to);
        }
        return row;
    }

    private void refuseEnvelope(byte[] json, int from, int to) {
        members.scan(json, from, to);
        boolean wrapped = members.isWrapper() && rowSchema.schema().getField(PAYLOAD) == null;
        if (wrapped) {
            members.scan(json, members.from(PAYLOAD), members.to(PAYLOAD));
        }
        if (isEvent() && rowSchema.schema().getField(AFTER) == null) {
            throw new BadRecord(Debezium.NEEDED);
        } else if (wrapped) {
            throw new BadRecord("it is in Kafka Connect's wrapper, which needs 'envelope: connect'");
        }
    }

    private boolean isEvent() {
        return members.string(OP).length() == 1
                && (members.has(AFTER)
                        ? members.has(BEFORE) || members.has(SOURCE)
                        : members.has(BEFORE) && members.has(SOURCE));
    }

    private Row row(byte[] json, int from, int to) {
        decoder.decode(json, from, to, avro.clear());
        if (decoder.wasForeign() && !rowSchema.schema().getFields().isEmpty()) {
            throw new BadRecord("it has none of the schema's fields");
        }
        return spellings.rowSchema().check(avro.toArray(), 0);
    }
}
