package dev.kmerge.plan;

import com.google.common.base.Splitter;
import dev.kmerge.codec.AvroSkipper;
import dev.kmerge.codec.Debezium;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.problem.Nearest;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A column of one row schema, at the top of the row or inside its records. */
final class ColumnPath {
    /** One field on the way down: what to step over in its record, and its union's null branch. */
    private record Step(AvroSkipper record, int position, boolean isUnion, int nullBranch) {}

    private final String name;
    private final Step[] steps;
    private final Schema type;

    private ColumnPath(String name, List<Step> steps, Schema type) {
        this.name = name;
        this.steps = steps.toArray(Step[]::new);
        this.type = type;
    }

    /** The column {@code name} of the side that users know as {@code side}. */
    static ColumnPath find(RowSchema rowSchema, String name, String side) {
        List<Step> steps = new ArrayList<>();
        Schema type = rowSchema.schema();
        String path = "";
        for (String part : Splitter.on('.').split(name)) {
            if (type.getType() != Schema.Type.RECORD) {
                throw new SchemaMismatch("%s has no column '%s': '%s' is %s, not a record."
                        .formatted(side, name, path.substring(0, path.length() - 1), Types.describe(type)));
            }
            Schema.Field field = type.getField(part);
            if (field == null) {
                String prefix = path;
                List<String> names = type.getFields().stream()
                        .map(other -> prefix + other.name())
                        .toList();
                String hint = Debezium.rowOf(type) != null
                        ? "It holds Debezium change events, which need 'envelope: debezium'."
                        : Nearest.hint(path + part, names);
                throw new SchemaMismatch(side + " has no column '" + name + "'. " + hint);
            }
            Schema value = Types.withoutNull(field.schema());
            boolean unwraps = field.schema().isUnion() && !value.isUnion();
            steps.add(new Step(AvroSkipper.of(type), field.pos(), unwraps, Types.nullBranch(field.schema())));
            type = value;
            path += part + ".";
        }
        return new ColumnPath(name, steps, type);
    }

    String name() {
        return name;
    }

    /** The column's type, without the null that it may also be. */
    Schema type() {
        return type;
    }

    /** The column as a single value, which is what a {@code role} such as a key must be. */
    Scalar scalar(String role) {
        Scalar scalar = Scalar.of(type);
        if (scalar == null) {
            String inside = type.getType() == Schema.Type.RECORD ? "; name a field in it, as " + name + ".field" : "";
            throw new SchemaMismatch(
                    "'" + name + "' is " + Types.describe(type) + ", which cannot be " + role + inside + ".");
        }
        return scalar;
    }

    /** The row at this column's value; null where it, or a record around it, is null. */
    @Nullable
    Input seek(Row row) {
        Input in = row.at(steps[0].position());
        for (int i = 0; i < steps.length; i++) {
            Step step = steps[i];
            for (int field = 0; i > 0 && field < step.position(); field++) {
                step.record().field(field).skip(in);
            }
            if (step.isUnion() && in.readInt() == step.nullBranch()) {
                return null;
            }
        }
        return in;
    }
}
