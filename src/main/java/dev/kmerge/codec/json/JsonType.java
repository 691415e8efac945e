package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** An Avro type, with all that reading and writing it as JSON needs worked out beforehand. */
final class JsonType {
    /** In the order in which the branches of a union are tried: the most exact first. */
    enum Kind {
        NULL,
        BOOLEAN,
        INT,
        LONG,
        TIME,
        DECIMAL,
        BIG_DECIMAL,
        DOUBLE,
        FLOAT,
        ENUM,
        UUID,
        STRING,
        BYTES,
        RECORD,
        MAP,
        ARRAY,
        UNION
    }

    final Schema schema;
    final Kind kind;
    final JsonType[] parts;
    final Names names;

    /** A record's {@code "name":} for each field, or an enum's {@code "symbol"}s. */
    final byte[][] labels;

    /** The size of a fixed; else -1. */
    final int size;

    final int nullBranch;
    final int precision;

    /** A union's branches other than null, in the order of their kinds. */
    final int[] choices;

    private final @Nullable Scalar scalar;

    /** For times and decimals, how the last value was written: see {@link JsonNotations}. */
    int spelling;

    private JsonType(Schema schema, Map<Schema, JsonType> records, List<JsonType> all) {
        this.schema = schema;
        scalar = Scalar.of(schema);
        kind = kindOf(schema, scalar);
        size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
        nullBranch = Types.nullBranch(schema);
        precision = kind == Kind.DECIMAL ? ((LogicalTypes.Decimal) LogicalTypes.fromSchema(schema)).getPrecision() : 0;
        spelling = schema.getObjectProp(JsonNotations.PROPERTY) instanceof Integer code ? code : JsonNotations.NUMBER;
        List<String> words = kind == Kind.ENUM ? schema.getEnumSymbols() : List.of();
        if (kind == Kind.RECORD) {
            words = schema.getFields().stream().map(Schema.Field::name).toList();
            records.put(schema, this); // a record may hold itself
        }
        names = kind == Kind.RECORD ? namesAndAliases(schema) : new Names(words);
        String ending = kind == Kind.RECORD ? "\":" : "\"";
        labels = words.stream()
                .map(word -> ('"' + word + ending).getBytes(UTF_8))
                .toArray(byte[][]::new);
        all.add(this);
        List<Schema> inner = Types.partsOf(schema);
        parts = new JsonType[inner.size()];
        for (int i = 0; i < parts.length; i++) {
            JsonType known = records.get(inner.get(i));
            parts[i] = known != null ? known : new JsonType(inner.get(i), records, all);
        }
        choices = IntStream.range(0, kind == Kind.UNION ? parts.length : 0)
                .filter(branch -> branch != nullBranch)
                .boxed()
                .sorted(Comparator.comparing(branch -> parts[branch].kind))
                .mapToInt(branch -> branch)
                .toArray();
    }

    /** The type itself, then every type within it, in an order that depends on the schema alone. */
    static List<JsonType> allOf(Schema schema) {
        List<JsonType> all = new ArrayList<>();
        JsonType _ = new JsonType(schema, new HashMap<>(), all);
        return all;
    }

    private static Kind kindOf(Schema schema, @Nullable Scalar scalar) {
        if (scalar != null && scalar.isTemporal()) {
            return Kind.TIME;
        }
        boolean fixed = schema.getType() == Schema.Type.FIXED;
        return switch (Types.logicalName(schema)) {
            case "decimal" -> Kind.DECIMAL;
            case "big-decimal" -> Kind.BIG_DECIMAL;
            case "uuid" -> fixed ? Kind.UUID : Kind.STRING;
            default -> fixed ? Kind.BYTES : Kind.valueOf(schema.getType().name());
        };
    }

    private static Names namesAndAliases(Schema record) {
        Map<String, Integer> positions = new HashMap<>();
        for (Schema.Field field : record.getFields()) {
            positions.put(field.name(), field.pos());
            field.aliases().forEach(alias -> positions.putIfAbsent(alias, field.pos()));
        }
        return new Names(positions);
    }

    Scalar scalar() {
        return requireNonNull(scalar);
    }

    /** What a value of this type is, to end the phrase "... is not". */
    String wanted() {
        return switch (kind) {
            case NULL -> "null";
            case BOOLEAN -> "true or false";
            case INT -> "an int";
            case DECIMAL -> "a decimal of " + precision + " digits, " + scalar().scale() + " of them after the point";
            case ENUM -> "a symbol of " + schema.getName();
            case BYTES -> size < 0 ? "base64" : size + " bytes in base64";
            case RECORD, MAP -> "an object";
            case ARRAY -> "an array";
            case UNION -> Arrays.stream(parts).map(JsonType::wanted).distinct().collect(joining(" or "));
            default -> "a " + Types.describe(schema);
        };
    }
}
