package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** Turns rows of one writer's row schema into the reader's, with as little work as the two allow. */
final class Evolution {
    private Evolution() {}

    static UnaryOperator<Row> of(RowSchema writer, RowSchema reader) {
        List<Schema.Field> fields = reader.schema().getFields();
        int[] sources = new int[fields.size()];
        byte[][] defaults = new byte[fields.size()][];
        boolean copies = true;
        for (Schema.Field field : fields) {
            Schema.Field source = sourceOf(field, writer.schema());
            sources[field.pos()] = source == null ? -1 : source.pos();
            if (source == null && !field.hasDefaultValue()) {
                return refusing("its schema lacks the column '" + field.name() + "', which has no default");
            } else if (source == null) {
                defaults[field.pos()] = requireNonNull(Types.fallback(field));
            } else if (changesUnit(source.schema(), field.schema(), new HashSet<>())) {
                return refusing("its schema gives '" + field.name() + "' another unit or scale than the schema file");
            } else {
                copies &= layoutOf(source.schema()).equals(layoutOf(field.schema()));
            }
        }
        if (sources.length > 0 && Arrays.stream(sources).allMatch(source -> source < 0)) {
            return refusing("its schema has none of the schema file's columns");
        }
        if (!copies) {
            return new Resolver(reader)::resolve;
        }
        if (Arrays.equals(
                sources, IntStream.range(0, writer.schema().getFields().size()).toArray())) {
            return row -> row.as(reader);
        }
        Output avro = new Output();
        return row -> {
            avro.clear();
            for (int i = 0; i < sources.length; i++) {
                if (sources[i] < 0) {
                    avro.writeFixed(defaults[i]);
                } else {
                    avro.writeFixed(row.bytes(), row.offsetOf(sources[i]), row.offsetOf(sources[i] + 1));
                }
            }
            return reader.trust(avro.toArray(), 0);
        };
    }

    static UnaryOperator<Row> refusing(String cause) {
        return row -> {
            throw new BadRecord(cause);
        };
    }

    private static String layoutOf(Schema type) {
        return SchemaNormalization.toParsingForm(type);
    }

    private static Schema.@Nullable Field sourceOf(Schema.Field field, Schema writer) {
        return Stream.concat(Stream.of(field.name()), field.aliases().stream())
                .map(writer::getField)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Avro's resolution would read microseconds as milliseconds, or 1.50 as 0.150, without a word. */
    private static boolean changesUnit(Schema writer, Schema reader, Set<List<Schema>> seen) {
        if (writer.isUnion() || reader.isUnion()) {
            return Lists.cartesianProduct(Types.branches(writer), Types.branches(reader)).stream()
                    .filter(pair -> isOnly(writer)
                            || isOnly(reader)
                            || pair.get(0).getName().equals(pair.get(1).getName()))
                    .anyMatch(pair -> changesUnit(pair.get(0), pair.get(1), seen));
        }
        Scalar from = Scalar.of(writer);
        Scalar to = Scalar.of(reader);
        if (from != null && to != null) {
            return (from.isTemporal() && to.isTemporal() && from.nanos() != to.nanos())
                    || (from.scale() >= 0 && to.scale() >= 0 && from.scale() != to.scale());
        }
        if (writer.getType() != reader.getType() || !seen.add(List.of(writer, reader))) {
            return false;
        }
        return switch (reader.getType()) {
            case RECORD ->
                reader.getFields().stream().anyMatch(field -> {
                    Schema.Field source = sourceOf(field, writer);
                    return source != null && changesUnit(source.schema(), field.schema(), seen);
                });
            case ARRAY, MAP ->
                changesUnit(Types.partsOf(writer).get(0), Types.partsOf(reader).get(0), seen);
            default -> false;
        };
    }

    private static boolean isOnly(Schema type) {
        return !Types.withoutNull(type).isUnion();
    }
}
