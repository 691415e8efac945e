package dev.kmerge.plan;

import com.google.common.collect.ObjectArrays;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes some columns of a row in their output types. Avro puts nothing between fields, so columns that keep their type
 * are copied in runs, and one that becomes nullable only gains a union tag.
 */
final class Projection {
    private sealed interface Step {
        void write(Row row, Output out);
    }

    private record Whole() implements Step {
        @Override
        public void write(Row row, Output out) {
            out.writeFixed(row.bytes(), row.start(), row.bytes().length);
        }
    }

    private record Run(int from, int to) implements Step {
        @Override
        public void write(Row row, Output out) {
            out.writeFixed(row.bytes(), row.offsetOf(from), row.offsetOf(to));
        }
    }

    private record Tagged(int field, int tag) implements Step {
        @Override
        public void write(Row row, Output out) {
            out.writeLong(tag).writeFixed(row.bytes(), row.offsetOf(field), row.offsetOf(field + 1));
        }
    }

    private record Constant(byte[] bytes) implements Step {
        @Override
        public void write(Row row, Output out) {
            out.writeFixed(bytes);
        }
    }

    /** For each branch of the source, its tag in the target (-1 for none) and its conversion (null to copy). */
    private record Rewritten(
            int field, boolean isUnion, int[] tags, List<@Nullable BiConsumer<Input, Output>> converters)
            implements Step {
        @Override
        public void write(Row row, Output out) {
            Input in = row.at(field);
            int branch = isUnion ? in.readInt() : 0;
            if (tags[branch] >= 0) {
                out.writeLong(tags[branch]);
            }
            BiConsumer<Input, Output> converter = converters.get(branch);
            if (converter == null) {
                out.writeFixed(row.bytes(), in.position(), row.offsetOf(field + 1));
            } else {
                converter.accept(in, out);
            }
        }
    }

    private final Schema source;
    private Step[] steps = {};

    Projection(RowSchema source) {
        this.source = source.schema();
    }

    /** Adds the source's column at {@code field}, written as {@code target}. */
    void add(int field, Schema target) {
        Schema type = source.getFields().get(field).schema();
        if (!type.equals(target)) {
            append(
                    !type.isUnion() && Types.branches(target).contains(type)
                            ? new Tagged(field, target.getTypes().indexOf(type))
                            : rewritten(field, type, target));
            return;
        }
        int from = field;
        if (steps.length > 0 && steps[steps.length - 1] instanceof Run run && run.to() == field) {
            from = run.from();
            steps = Arrays.copyOf(steps, steps.length - 1);
        }
        append(from == 0 && field + 1 == source.getFields().size() ? new Whole() : new Run(from, field + 1));
    }

    /** Adds a null of the type {@code target}. */
    void addNull(Schema target) {
        if (target.isUnion()) {
            append(new Constant(new Output().writeLong(Types.nullBranch(target)).toArray()));
        }
    }

    private static Step rewritten(int field, Schema type, Schema target) {
        List<Schema> from = Types.branches(type);
        List<Schema> to = Types.branches(target);
        int[] tags = new int[from.size()];
        List<@Nullable BiConsumer<Input, Output>> converters = new ArrayList<>();
        for (int i = 0; i < tags.length; i++) {
            boolean isKept = to.contains(from.get(i));
            Schema branch = isKept ? from.get(i) : Types.withoutNull(target);
            tags[i] = target.isUnion() ? to.indexOf(branch) : -1;
            converters.add(isKept ? null : CommonType.converter(from.get(i), branch));
        }
        return new Rewritten(field, type.isUnion(), tags, converters);
    }

    private void append(Step step) {
        steps = ObjectArrays.concat(steps, step);
    }

    void write(Row row, Output out) {
        for (Step step : steps) {
            step.write(row, out);
        }
    }
}
