package dev.kmerge.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.TopologyFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A job whose joins all fit their columns. */
public record Plan(Job job, RowSchema stream, List<JoinPlan> joins, RowSchema output) {

    /** Reads and checks a topology file. Throws a {@link Misuse} that lists every mistake in it. */
    public static Plan read(Path file, Formats formats) {
        Mistakes mistakes = new Mistakes(file.toString());
        return of(TopologyFile.read(file, mistakes), formats, mistakes);
    }

    /** Fits a job to its columns. Throws its mistakes together with those found earlier. */
    public static Plan of(Job job, Formats formats, Mistakes mistakes) {
        RowSchema stream = rowSchemaOf(job.stream(), formats, mistakes);
        List<JoinPlan> joins = new ArrayList<>();
        RowSchema left = stream;
        for (Join join : job.joins()) {
            expectKey(join, left, formats);
            RowSchema right = rowSchemaOf(join.table(), formats, mistakes);
            if (left == null || right == null) {
                left = null;
                continue;
            }
            String side = joins.isEmpty()
                    ? "'" + job.stream().topic() + "'"
                    : "the result of '" + joins.get(joins.size() - 1).spec().name() + "'";
            JoinPlan plan = new JoinPlan(join, left, side, right, formats.rowSchemas(), mistakes);
            joins.add(plan);
            left = plan.output();
        }
        mistakes.throwIfAny();
        return new Plan(job, requireNonNull(stream), List.copyOf(joins), requireNonNull(left));
    }

    /** A key in JSON has no type of its own, so it takes that of the column it is compared with. */
    private static void expectKey(Join join, @Nullable RowSchema left, Formats formats) {
        int part = join.rightKeys().indexOf(Strings.nullToEmpty(join.table().keyColumn()));
        if (left == null
                || part < 0
                || part >= join.leftKeys().size()
                || !join.normalize().isEmpty()) {
            return;
        }
        Schema.Field partner = left.schema().getField(join.leftKeys().get(part));
        Scalar type = partner == null ? null : Scalar.of(Types.withoutNull(partner.schema()));
        if (type != null && type.kind() != Scalar.Kind.TEXT) {
            formats.expectKey(join.table(), type.schema());
        }
    }

    /** Null where a mistake keeps the source's columns from being known. */
    private static @Nullable RowSchema rowSchemaOf(Source source, Formats formats, Mistakes mistakes) {
        if (source.schema() == null && mistakes.count() > 0) {
            return null;
        }
        try {
            return formats.rowSchemaOf(source);
        } catch (Misuse e) {
            mistakes.add(source.lines().of("key_column", "schema"), String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** The earlier joins whose tables supply the key of the join at {@code index}: where one missed, that key is null. */
    public BitSet keySuppliers(int index) {
        BitSet suppliers = new BitSet();
        for (String column : joins.get(index).leftKeyColumns()) {
            // A join keeps its left side's columns in place, so a position tells which join added a column.
            Schema.Field field = joins.get(index).left().schema().getField(column.replaceFirst("\\..*", ""));
            for (int earlier = index - 1; earlier >= 0; earlier--) {
                JoinPlan join = joins.get(earlier);
                if (field.pos() >= join.left().schema().getFields().size()) {
                    suppliers.set(earlier);
                    break;
                }
            }
        }
        return suppliers;
    }
}
