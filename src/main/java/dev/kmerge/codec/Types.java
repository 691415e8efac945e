package dev.kmerge.codec;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Questions about Avro types that may be null. */
public final class Types {
    private static final Schema NULL = Schema.create(Schema.Type.NULL);

    private Types() {}

    /** The branches of a union, or the type alone. */
    public static List<Schema> branches(Schema type) {
        return type.isUnion() ? type.getTypes() : List.of(type);
    }

    /** Which of the {@link #branches} is null, or -1. */
    public static int nullBranch(Schema type) {
        return branches(type).stream().map(Schema::getType).toList().indexOf(Schema.Type.NULL);
    }

    /** The type that a union of one type and null holds; any other type as it is. */
    public static Schema withoutNull(Schema type) {
        List<Schema> others = branches(type).stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        return others.size() == 1 ? others.get(0) : type;
    }

    /** The type itself where it can be null, else a union of null and its branches. */
    public static Schema nullable(Schema type) {
        return nullBranch(type) >= 0
                ? type
                : Schema.createUnion(
                        Stream.concat(Stream.of(NULL), branches(type).stream()).toList());
    }

    /** A record with these fields in place of its own, under a name that is free even where it holds itself. */
    public static Schema withFields(Schema record, List<Schema.Field> fields) {
        Set<Schema> within = Collections.newSetFromMap(new IdentityHashMap<>());
        fields.forEach(field -> collect(field.schema(), within));
        String name = within.contains(record) ? record.getName() + "Row" : record.getName();
        return Schema.createRecord(name, record.getDoc(), record.getNamespace(), false, fields);
    }

    private static void collect(Schema type, Set<Schema> found) {
        if (found.add(type)) {
            partsOf(type).forEach(part -> collect(part, found));
        }
    }

    /** The types directly within a record, a union, an array or a map. */
    public static List<Schema> partsOf(Schema schema) {
        return switch (schema.getType()) {
            case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
            case UNION -> schema.getTypes();
            case ARRAY -> List.of(schema.getElementType());
            case MAP -> List.of(schema.getValueType());
            default -> List.of();
        };
    }

    /** What stands in for a field that is missing, in Avro binary: its default, else null's branch, else nothing. */
    public static byte @Nullable [] fallback(Schema.Field field) {
        Schema type = field.schema();
        if (!field.hasDefaultValue()) {
            return nullBranch(type) < 0
                    ? null
                    : type.isUnion() ? new Output().writeLong(nullBranch(type)).toArray() : new byte[0];
        }
        GenericData plain = new GenericData();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            new GenericDatumWriter<>(type, plain)
                    .write(plain.getDefaultValue(field), EncoderFactory.get().directBinaryEncoder(out, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    /** The name of the type's logical type; empty where it has none that Avro accepts. */
    public static String logicalName(Schema type) {
        LogicalType logical = LogicalTypes.fromSchemaIgnoreInvalid(type);
        return logical == null ? "" : logical.getName();
    }

    /** The type as a user would call it. */
    public static String describe(Schema type) {
        Schema value = withoutNull(type);
        return logicalName(value).isEmpty() ? value.getType().getName() : logicalName(value);
    }
}
