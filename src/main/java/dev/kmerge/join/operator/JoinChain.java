package dev.kmerge.join.operator;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.join.deadletter.LetterFactory;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.pending.PendingRecordPack;
import dev.kmerge.join.pending.WorkBudget;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.table.StoredRows;
import dev.kmerge.spec.Source;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The joins of one task, in order. Work comes in turns: {@link #begin}, any readings, then {@link #end}, after which
 * nothing is left that a commit would miss.
 */
public final class JoinChain implements AutoCloseable {
    /** Rows that all tasks together may work through between two commits, beyond one for each reading. */
    private static final int ROWS_A_ROUND = 400_000;

    private final JoinContext task;
    private final WorkBudget budget;
    private final RowDecoder decoder;
    private final StoredRows sources;
    private final JoinOperator[] operators;
    private final Repartitioner repartitioner;
    private boolean isOpen;
    private long waiting;

    public JoinChain(JoinContext task) {
        this.task = task;
        RecordCollector collector = task.collector();
        Source stream = task.plan().job().stream();
        budget = new WorkBudget(Math.max(2000, ROWS_A_ROUND / collector.partitions()));
        decoder = task.formats().decoder(stream);
        sources = new StoredRows(stream, task.plan().stream(), task.formats().rowSchemas());
        repartitioner = new Repartitioner(collector);
        operators = new JoinOperator[task.tables().size()];
        for (int i = operators.length - 1; i >= 0; i--) {
            operators[i] = new JoinOperator(
                    task,
                    budget,
                    i,
                    repartitioner,
                    this::open,
                    i + 1 < operators.length ? operators[i + 1]::offer : null);
        }
        publishWaiting();
    }

    /** Follows a change to this task's share of a table. It needs no turn. */
    public void tableChanged(int join, byte[] id, byte @Nullable [] stored) {
        operators[join].tableChanged(id, stored);
    }

    /** Follows a change to a key of a broadcast table. It needs no turn. */
    public void sharedTableChanged(int join, byte[] key) {
        operators[join].sharedTableChanged(key);
    }

    /** Starts a turn with tables that are up to date. */
    public void begin(long now) {
        begin(now, Long.MAX_VALUE);
    }

    /**
     * Starts a turn, and lets go of what need not wait any longer. The first must come after the tables are loaded.
     *
     * @param tablesAsOf the tables hold every record that was written before this time
     */
    public void begin(long now, long tablesAsOf) {
        for (JoinOperator operator : operators) {
            if (!isOpen) {
                operator.open();
            }
        }
        isOpen = true;
        for (JoinOperator operator : operators) {
            budget.begin(now, tablesAsOf);
            operator.drain();
            operator.release();
        }
        budget.begin(now, tablesAsOf);
    }

    /** Takes a record of the stream. */
    public void accept(SourceRecord origin, Arrival arrival) {
        Row row;
        try {
            row = decoder.decode(origin.partition(), origin.offset(), origin.key(), origin.value());
            if (row == null) {
                throw new BadRecord(
                        origin.value() == null ? "it has no value" : "it deletes a row, which a stream cannot do");
            }
        } catch (BadRecord e) {
            task.metrics().report(LetterFactory.badRecord(origin, null, e), task.collector());
            return;
        }
        operators[0].offer(new Reading(origin, arrival, row, List.of(), row));
    }

    /** Reports the offsets from {@code start} up to {@code end}, which were deleted from the stream unread. */
    public void reportGap(long start, long end) {
        SourceRecord first = new SourceRecord(
                task.plan().job().stream().topic(), task.partition(), start, -1, null, null, List.of());
        task.metrics().report(LetterFactory.gap(first, end), task.collector());
    }

    /** Takes readings that another task, a replay or a reset has sent. */
    public void receive(byte[] pack) {
        for (PendingRecord pendingRecord : PendingRecordPack.unpack(pack)) {
            Reading reading = open(pendingRecord);
            if (reading != null && reading.partners().size() == operators.length) {
                // A reset has removed the join at which it waited.
                operators[operators.length - 1].emitter().finish(reading);
            } else if (reading != null) {
                operators[reading.partners().size()].offer(reading);
            }
        }
    }

    /**
     * The reading in a pending record. One that is not decoded yet, or that today's joins cannot carry on, starts over
     * instead.
     */
    private @Nullable Reading open(PendingRecord pendingRecord) {
        if (pendingRecord.source() != null && pendingRecord.partners().size() <= operators.length) {
            try {
                Row source = sources.row(pendingRecord.rowSchemaId(), pendingRecord.source(), pendingRecord.start());
                Reading reading =
                        new Reading(pendingRecord.origin(), pendingRecord.arrival(), source, List.of(), source);
                for (int join = 0; join < pendingRecord.partners().size(); join++) {
                    reading = operators[join]
                            .emitter()
                            .redo(reading, pendingRecord.partners().get(join));
                }
                return reading;
            } catch (BadRecord fromBeforeAReset) {
                // Its original record is all that starting over needs.
            }
        }
        accept(pendingRecord.origin(), pendingRecord.arrival());
        return null;
    }

    /**
     * Sends out silent table rows and drops old versions, as far as they are due.
     *
     * @param isFinishing whether a bounded run has joined its last reading
     */
    public void tend(boolean isCaughtUp, boolean isFinishing) {
        for (JoinOperator operator : operators) {
            operator.drain();
            operator.tend(isCaughtUp, isFinishing);
        }
    }

    public void end() {
        for (JoinOperator operator : operators) {
            operator.drain();
            operator.held().flush();
        }
        repartitioner.flush();
        publishWaiting();
    }

    private void publishWaiting() {
        long now = Arrays.stream(operators)
                .mapToLong(operator -> operator.held().size())
                .sum();
        task.metrics().waiting().add(now - waiting);
        waiting = now;
    }

    public long waiting() {
        return waiting;
    }

    /** Whether it has put off readings for lack of time, and should be given no more until it has caught up. */
    public boolean isBehind() {
        return Arrays.stream(operators).anyMatch(JoinOperator::isBehind);
    }

    /** Whether it needs turns even while no record comes. */
    public boolean isBusy() {
        return Arrays.stream(operators).anyMatch(JoinOperator::isBusy);
    }

    /** Whether {@link #tend} has work, or may soon have, even while no reading comes. */
    public boolean hasChores() {
        return Arrays.stream(operators)
                .anyMatch(operator -> operator.maintenance().hasChores());
    }

    /** Whether any table row may still go out as {@code right_only}. */
    public boolean hasSilentRows() {
        return operators[operators.length - 1].maintenance().hasSilentRows();
    }

    @Override
    public void close() {
        Arrays.stream(operators).forEach(operator -> operator.maintenance().close());
        task.metrics().waiting().add(-waiting);
        waiting = 0;
    }
}
