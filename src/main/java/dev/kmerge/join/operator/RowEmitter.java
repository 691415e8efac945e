package dev.kmerge.join.operator;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.deadletter.LetterFactory;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.StoredRows;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Side;
import dev.kmerge.plan.Splice;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one join's rows, and passes them to the next join or, from the last, to the output. */
final class RowEmitter {
    private final JoinContext task;
    private final JoinPlan plan;
    private final StoredRows rows;
    private final LetterFactory misses;
    private final JobMetrics.Counts counts;
    private final @Nullable Consumer<Reading> next;
    private final Output out = new Output();

    RowEmitter(JoinContext task, JoinPlan plan, StoredRows rows, @Nullable Consumer<Reading> next) {
        this.task = task;
        this.plan = plan;
        this.rows = rows;
        this.next = next;
        misses = new LetterFactory(plan);
        counts = task.metrics().of(plan.spec().name());
    }

    void both(Reading reading, byte[] key, TableRow partner) {
        RowSchema rowSchema = partner.rowSchema();
        byte[] tail = partner.tail();
        if (rowSchema == null || tail == null) {
            Row right = rows.tableRow(partner.stored());
            rowSchema = right.rowSchema();
            tail = plan.splice(reading.row().rowSchema(), rowSchema).tail(right);
            partner.keepTail(rowSchema, tail);
        }
        Splice splice = plan.splice(reading.row().rowSchema(), rowSchema);
        splice.both(reading.row(), tail, out);
        pass(reading, key, Side.BOTH, partner.stored(), splice.output());
    }

    void leftOnly(Reading reading, byte @Nullable [] key) {
        if (plan.spec().how().keepsLeft()) {
            Splice splice = plan.splice(reading.row().rowSchema(), plan.right());
            splice.leftOnly(reading.row(), out);
            pass(reading, key, Side.LEFT_ONLY, PendingRecord.MISSED, splice.output());
        }
    }

    void rightOnly(TableRow row, long now) {
        RecordPosition written = row.written();
        String topic = plan.spec().table().topic();
        SourceRecord origin = new SourceRecord(
                topic, written.partition(), written.offset(), now, written.recordKey(), null, List.of());
        try {
            Row right = rows.tableRow(row.stored());
            Splice splice = plan.splice(plan.left(), right.rowSchema());
            splice.rightOnly(right, out);
            write(origin, RowId.keyOf(row.id()), Side.RIGHT_ONLY, splice.output(), false);
        } catch (BadRecord e) {
            task.metrics().report(LetterFactory.badRecord(origin, plan.spec().name(), e), task.collector());
        }
    }

    /** Makes again what this join made of a reading that has since been in a pending record. */
    Reading redo(Reading reading, byte[] partner) {
        Row left = reading.row();
        if (partner.length == 0 && !plan.spec().how().keepsLeft()) {
            throw new BadRecord("the join that it missed no longer keeps misses");
        }
        Row right = partner.length == 0 ? null : rows.tableRow(partner);
        Splice splice = plan.splice(left.rowSchema(), right == null ? plan.right() : right.rowSchema());
        Output joined = right == null
                ? splice.leftOnly(left, new Output())
                : splice.both(left, splice.tail(right), new Output());
        return reading.with(partner, splice.output().trust(joined.toArray(), 0));
    }

    /** Writes the row of a reading that has passed this join, which is the last. */
    void finish(Reading reading) {
        Row row = reading.row();
        out.clear().writeFixed(row.bytes(), row.start(), row.bytes().length);
        Side side = reading.missed(reading.partners().size() - 1) ? Side.LEFT_ONLY : Side.BOTH;
        write(reading.origin(), null, side, row.rowSchema(), reading.isTraced());
    }

    JobMetrics.Counts counts() {
        return counts;
    }

    private void pass(Reading reading, byte @Nullable [] key, Side side, byte[] partner, RowSchema rowSchema) {
        if (next == null) {
            write(reading.origin(), key, side, rowSchema, side == Side.LEFT_ONLY || reading.isTraced());
        } else {
            counts.rows(side).increment();
            // Only the last join can change the left columns' types.
            next.accept(reading.with(partner, reading.row().extendedTo(rowSchema, out.toArray())));
        }
    }

    private void write(SourceRecord origin, byte @Nullable [] key, Side side, RowSchema rowSchema, boolean isTraced) {
        int size = out.size();
        String refusal = task.collector().refusal(origin);
        if (refusal != null) {
            task.metrics().report(misses.refusedByOutput(origin, key, refusal), task.collector());
        } else if (task.collector().row(origin, rowSchema, out, isTraced)) {
            counts.rows(side).increment();
        } else {
            task.metrics().report(misses.tooLargeForOutput(origin, key, size), task.collector());
        }
    }
}
