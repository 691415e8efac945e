package dev.kmerge.plan;

import static java.util.Objects.requireNonNull;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.NullableType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A column as a variable of a CEL condition. */
final class Operand {
    private final boolean isLeft;
    private final String column;
    private final CelType type;
    private final PerRowSchema<Function<Row, @Nullable Object>> readers;
    private boolean isTestedForNull;

    Operand(boolean isLeft, ColumnPath declared) {
        this.isLeft = isLeft;
        this.column = declared.name();
        this.type = typeOf(declared.type());
        this.readers = new PerRowSchema<>(this::reader);
    }

    boolean isLeft() {
        return isLeft;
    }

    String column() {
        return column;
    }

    /** Makes a null in this column CEL's null. Otherwise it is unknown, which no comparison makes true, as in SQL. */
    void allowNull() {
        isTestedForNull = true;
    }

    CelType type() {
        return isTestedForNull ? NullableType.create(type) : type;
    }

    Optional<Object> read(Row row) {
        Object value = readers.get(row.rowSchema()).apply(row);
        return Optional.ofNullable(value == null && isTestedForNull ? NullValue.NULL_VALUE : value);
    }

    private Function<Row, @Nullable Object> reader(RowSchema rowSchema) {
        ColumnPath located;
        try {
            located = ColumnPath.find(rowSchema, column, "");
        } catch (SchemaMismatch writtenBeforeTheColumnWasAdded) {
            return row -> null;
        }
        Scalar scalar = Scalar.of(located.type());
        return row -> {
            Input in = located.seek(row);
            return in == null ? null : scalar != null ? valueOf(scalar, in) : valueOf(located.type(), in);
        };
    }

    private static CelType typeOf(Schema schema) {
        Scalar scalar = Scalar.of(schema);
        if (scalar == null) {
            return switch (schema.getType()) {
                case ARRAY ->
                    ListType.create(
                            isScalar(schema.getElementType()) ? typeOf(schema.getElementType()) : SimpleType.DYN);
                case MAP ->
                    MapType.create(
                            SimpleType.STRING,
                            isScalar(schema.getValueType()) ? typeOf(schema.getValueType()) : SimpleType.DYN);
                default -> SimpleType.DYN;
            };
        }
        return switch (scalar.kind()) {
            case TEXT -> SimpleType.STRING;
            case NUMBER -> scalar.isWhole() ? SimpleType.INT : SimpleType.DOUBLE;
            case BOOLEAN -> SimpleType.BOOL;
            case BYTES -> SimpleType.BYTES;
            case INSTANT, LOCAL_TIMESTAMP, DATE -> SimpleType.TIMESTAMP;
            case TIME_OF_DAY -> SimpleType.DURATION;
        };
    }

    private static boolean isScalar(Schema schema) {
        return Scalar.of(schema) != null;
    }

    private static Object valueOf(Scalar scalar, Input in) {
        Object value = scalar.read(in);
        if (value instanceof BigDecimal decimal) {
            return decimal.doubleValue();
        } else if (value instanceof Instant time && scalar.kind() == Scalar.Kind.TIME_OF_DAY) {
            return Duration.between(Instant.EPOCH, time);
        }
        return value instanceof byte[] bytes ? CelByteString.of(bytes) : value;
    }

    private static Object valueOf(Schema schema, Input in) {
        return switch (schema.getType()) {
            case NULL -> NullValue.NULL_VALUE;
            case UNION -> valueOf(schema.getTypes().get(in.readInt()), in);
            case RECORD -> {
                Map<String, Object> fields = new LinkedHashMap<>();
                schema.getFields().forEach(field -> fields.put(field.name(), valueOf(field.schema(), in)));
                yield fields;
            }
            case ARRAY -> {
                List<Object> items = new ArrayList<>();
                forEachItem(in, () -> items.add(valueOf(schema.getElementType(), in)));
                yield items;
            }
            case MAP -> {
                Map<String, Object> entries = new LinkedHashMap<>();
                forEachItem(in, () -> entries.put(in.readString(), valueOf(schema.getValueType(), in)));
                yield entries;
            }
            default -> valueOf(requireNonNull(Scalar.of(schema)), in);
        };
    }

    private static void forEachItem(Input in, Runnable readOne) {
        for (long count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
            for (long i = 0; i < count; i++) {
                readOne.run();
            }
        }
    }
}
