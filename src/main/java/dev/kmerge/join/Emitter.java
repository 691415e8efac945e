package dev.kmerge.join;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.Shape;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Side;
import dev.kmerge.plan.Splice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one join's rows, and passes them to the next join or, from the last, to the output. */
final class Emitter {
    private final Task task;
    private final JoinPlan plan;
    private final StoredRows rows;
    private final Misses misses;
    private final Tally.Counts counts;
    private final @Nullable Stage next;
    private final Output out = new Output();

    Emitter(Task task, JoinPlan plan, StoredRows rows, @Nullable Stage next) {
        this.task = task;
        this.plan = plan;
        this.rows = rows;
        this.next = next;
        misses = new Misses(plan);
        counts = task.tally().of(plan.spec().name());
    }

    void both(Reading reading, byte[] key, TableRow partner) {
        Shape shape = partner.shape;
        byte[] tail = partner.tail;
        if (shape == null || tail == null) {
            Row right = rows.tableRow(partner.stored);
            shape = partner.shape = right.shape();
            tail = partner.tail = plan.splice(reading.row().shape(), shape).tail(right);
        }
        Splice splice = plan.splice(reading.row().shape(), shape);
        splice.both(reading.row(), tail, out);
        pass(reading, key, Side.BOTH, partner.stored, splice.output());
    }

    void leftOnly(Reading reading, byte @Nullable [] key) {
        if (plan.spec().how().keepsLeft()) {
            Splice splice = plan.splice(reading.row().shape(), plan.right());
            splice.leftOnly(reading.row(), out);
            pass(reading, key, Side.LEFT_ONLY, Parcel.MISSED, splice.output());
        }
    }

    void rightOnly(TableRow row, long now) {
        Written written = row.written();
        String topic = plan.spec().table().topic();
        Origin origin =
                new Origin(topic, written.partition(), written.offset(), now, written.recordKey(), null, List.of());
        try {
            Row right = rows.tableRow(row.stored);
            Splice splice = plan.splice(plan.left(), right.shape());
            splice.rightOnly(right, out);
            write(origin, RowId.keyOf(row.id), Side.RIGHT_ONLY, splice.output(), false);
        } catch (BadRecord e) {
            task.tally().report(Misses.badRecord(origin, plan.spec().name(), e), task.outlet());
        }
    }

    /** Makes again what this join made of a reading that has since been in a parcel. */
    Reading redo(Reading reading, byte[] partner) {
        Row left = reading.row();
        if (partner.length == 0 && !plan.spec().how().keepsLeft()) {
            throw new BadRecord("the join that it missed no longer keeps misses");
        }
        Row right = partner.length == 0 ? null : rows.tableRow(partner);
        Splice splice = plan.splice(left.shape(), right == null ? plan.right() : right.shape());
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
        write(reading.origin(), null, side, row.shape(), reading.isTraced());
    }

    Tally.Counts counts() {
        return counts;
    }

    private void pass(Reading reading, byte @Nullable [] key, Side side, byte[] partner, Shape shape) {
        if (next == null) {
            write(reading.origin(), key, side, shape, side == Side.LEFT_ONLY || reading.isTraced());
        } else {
            counts.rows(side).increment();
            // Only the last join can change the left columns' types.
            next.offer(reading.with(partner, reading.row().extendedTo(shape, out.toArray())));
        }
    }

    private void write(Origin origin, byte @Nullable [] key, Side side, Shape shape, boolean isTraced) {
        int size = out.size();
        String refusal = task.outlet().refusal(origin);
        if (refusal != null) {
            task.tally().report(misses.refusedByOutput(origin, key, refusal), task.outlet());
        } else if (task.outlet().row(origin, shape, out, isTraced)) {
            counts.rows(side).increment();
        } else {
            task.tally().report(misses.tooLargeForOutput(origin, key, size), task.outlet());
        }
    }
}
