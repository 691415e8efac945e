package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.kmerge.codec.json.JsonKeys;
import dev.kmerge.codec.registry.Registry;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.Source.KeyFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Puts the record key before a row's own columns. */
final class KeyColumn implements RowDecoder {
    /** How one kind of key becomes a column, and what rows then look like. */
    private record Reading(BiConsumer<byte[], Output> write, PerRowSchema<RowSchema> rowSchemas) {}

    private final RowDecoder values;
    private final RowSchemas rowSchemas;
    private final String name;
    private final KeyFormat format;
    private final Function<byte[], Reading> readings;
    private final JsonKeys json = new JsonKeys();
    private final Output avro = new Output();

    KeyColumn(RowDecoder values, Source source, RowSchemas rowSchemas, Registry registry, Schema usual) {
        this.values = values;
        this.rowSchemas = rowSchemas;
        name = requireNonNull(source.keyColumn());
        format = source.keyFormat();
        if (format == KeyFormat.AVRO_CONFLUENT) {
            readings = new PerSchemaId<>(registry, this::framed)::of;
        } else {
            Schema type = typeOf(source, usual);
            Reading only = reading(
                    type,
                    switch (format) {
                        case INT -> (key, out) -> out.writeLong(Ints.fromByteArray(sized(key, Integer.BYTES)));
                        case LONG -> (key, out) -> out.writeLong(Longs.fromByteArray(sized(key, Long.BYTES)));
                        case JSON -> json.reader(name, type);
                        default -> this::writeText;
                    });
            readings = key -> only;
        }
    }

    /** The column's type, for a key that is not framed. JSON has no types, so there the schema's or the usual one holds. */
    static Schema typeOf(Source source, Schema usual) {
        Schema.Field declared = source.schema() == null ? null : source.schema().getField(source.keyColumn());
        return switch (source.keyFormat()) {
            case INT -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case JSON -> declared != null ? declared.schema() : usual;
            default -> Schema.create(Schema.Type.STRING);
        };
    }

    /** The column's type, for framed keys of this schema. */
    static Schema typeIn(Schema key, String name) {
        if (key.getType() != Schema.Type.RECORD) {
            return key;
        } else if (key.getField(name) == null) {
            throw new BadRecord("it has no field '" + name + "', only "
                    + key.getFields().stream().map(Schema.Field::name).collect(joining(", ")));
        }
        return key.getField(name).schema();
    }

    /** The row with this column first, in place of any that it has of that name. */
    static Schema prepend(String name, Schema type, Schema row) {
        return Types.withFields(
                row,
                Stream.concat(Stream.of(new Schema.Field(name, type)), othersOf(name, row))
                        .toList());
    }

    static Schema without(String name, Schema row) {
        return Types.withFields(row, othersOf(name, row).toList());
    }

    private static Stream<Schema.Field> othersOf(String name, Schema row) {
        return row.getFields().stream()
                .filter(field -> !field.name().equals(name))
                .map(field -> new Schema.Field(field, field.schema()));
    }

    private Reading reading(Schema type, BiConsumer<byte[], Output> write) {
        return new Reading(write, new PerRowSchema<>(row -> rowSchemas.of(prepend(name, type, row.schema()))));
    }

    private Reading framed(Schema schema) {
        Schema type = typeIn(schema, name);
        Schema record = schema.getType() == Schema.Type.RECORD
                ? schema
                : Schema.createRecord("Key", null, "dev.kmerge", false, List.of(new Schema.Field(name, type)));
        RowSchema rowSchema = rowSchemas.of(record);
        int field = record.getField(name).pos();
        return reading(type, (key, out) -> {
            Row row = rowSchema.check(key, Frame.SIZE);
            out.writeFixed(key, row.offsetOf(field), row.offsetOf(field + 1));
        });
    }

    private void writeText(byte[] key, Output out) {
        if (!isText(key)) {
            throw new BadRecord("it is not text");
        } else if (key.length > 0 && key[0] == '{' && json.holds(key, name)) {
            throw new BadRecord("it is a JSON object");
        }
        out.writeBytes(key);
    }

    private static byte[] sized(byte[] key, int size) {
        if (key.length != size) {
            throw new BadRecord("it has " + key.length + " bytes, not " + size);
        }
        return key;
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        Row row = values.decode(key, value);
        return row == null ? null : keyed(key, row);
    }

    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        Row row = values.deleted(key, value);
        return row == null ? null : keyed(key, row);
    }

    private Row keyed(byte @Nullable [] key, Row row) {
        if (key == null) {
            throw new BadRecord("it has no record key to put in the column '" + name + "'");
        }
        Reading reading;
        try {
            reading = readings.apply(key);
            reading.write().accept(key, avro.clear());
        } catch (BadRecord e) {
            KeyFormat likely = likelyFormat(key);
            String word = likely.name().toLowerCase(Locale.ROOT).replace('_', '-');
            String hint = likely == format ? "" : "; it looks like 'key_format: " + word + "'";
            throw new BadRecord("in its record key, " + e.cause() + hint);
        }
        Schema.Field own = row.rowSchema().schema().getField(name);
        int rest = row.start();
        if (own != null) {
            avro.writeFixed(row.bytes(), rest, row.offsetOf(own.pos()));
            rest = row.offsetOf(own.pos() + 1);
        }
        avro.writeFixed(row.bytes(), rest, row.bytes().length);
        return reading.rowSchemas().get(row.rowSchema()).trust(avro.toArray(), 0);
    }

    private KeyFormat likelyFormat(byte[] key) {
        if (json.isObject(key)) {
            return KeyFormat.JSON;
        } else if (isText(key)) {
            return KeyFormat.STRING;
        }
        return switch (key.length) {
            case Integer.BYTES -> KeyFormat.INT;
            case Long.BYTES -> KeyFormat.LONG;
            default -> Frame.begins(key) ? KeyFormat.AVRO_CONFLUENT : format;
        };
    }

    private static boolean isText(byte[] key) {
        return (key.length == 0 || key[0] != 0) && Utf8.isWellFormed(key);
    }
}
