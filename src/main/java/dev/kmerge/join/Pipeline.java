package dev.kmerge.join;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.join.Parcel.Arrival;
import dev.kmerge.spec.Source;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The joins of one task, in order. Work comes in turns: {@link #begin}, any readings, then {@link #end}, after which
 * nothing is left that a commit would miss.
 */
public final class Pipeline implements AutoCloseable {
    /** Rows that all tasks together may work through between two commits, beyond one for each reading. */
    private static final int ROWS_A_ROUND = 400_000;

    private final Task task;
    private final Turn turn;
    private final RowDecoder decoder;
    private final StoredRows sources;
    private final Stage[] stages;
    private final Packs<Parcel> handOvers;
    private final Packs<TableChange> changes;
    private boolean isOpen;
    private long waiting;

    public Pipeline(Task task) {
        this.task = task;
        Outlet outlet = task.outlet();
        Source stream = task.plan().job().stream();
        turn = new Turn(Math.max(2000, ROWS_A_ROUND / outlet.partitions()));
        decoder = task.formats().decoder(stream);
        sources = new StoredRows(stream, task.plan().stream(), task.formats().shapes());
        handOvers = new Packs<>(outlet.partitions(), ParcelPack::new, outlet::handOver);
        changes = new Packs<>(outlet.partitions(), ChangePack::new, outlet::change);
        stages = new Stage[task.tables().size()];
        for (int i = stages.length - 1; i >= 0; i--) {
            stages[i] = new Stage(task, this, turn, i, i + 1 < stages.length ? stages[i + 1] : null);
        }
        publishWaiting();
    }

    /** Follows a change to this task's share of a table. It needs no turn. */
    public void tableChanged(int join, byte[] id, byte @Nullable [] stored) {
        stages[join].tableChanged(id, stored);
    }

    /** Follows a change to a key of a broadcast table. It needs no turn. */
    public void sharedTableChanged(int join, byte[] key) {
        stages[join].sharedTableChanged(key);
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
        for (Stage stage : stages) {
            if (!isOpen) {
                stage.open();
            }
        }
        isOpen = true;
        for (Stage stage : stages) {
            turn.begin(now, tablesAsOf);
            stage.drain();
            stage.release();
        }
        turn.begin(now, tablesAsOf);
    }

    /** Takes a record of the stream. */
    public void accept(Origin origin, Arrival arrival) {
        Row row;
        try {
            row = decoder.decode(origin.partition(), origin.offset(), origin.key(), origin.value());
            if (row == null) {
                throw new BadRecord(
                        origin.value() == null ? "it has no value" : "it deletes a row, which a stream cannot do");
            }
        } catch (BadRecord e) {
            task.tally().report(Misses.badRecord(origin, null, e), task.outlet());
            return;
        }
        stages[0].offer(new Reading(origin, arrival, row, List.of(), row));
    }

    /** Reports the offsets from {@code start} up to {@code end}, which were deleted from the stream unread. */
    public void reportGap(long start, long end) {
        Origin first =
                new Origin(task.plan().job().stream().topic(), task.partition(), start, -1, null, null, List.of());
        task.tally().report(Misses.gap(first, end), task.outlet());
    }

    /** Takes readings that another task, a replay or a reset has sent. */
    public void receive(byte[] pack) {
        for (Parcel parcel : ParcelPack.unpack(pack)) {
            Reading reading = open(parcel);
            if (reading != null && reading.partners().size() == stages.length) {
                // A reset has removed the join at which it waited.
                stages[stages.length - 1].emitter().finish(reading);
            } else if (reading != null) {
                stages[reading.partners().size()].offer(reading);
            }
        }
    }

    /** The reading in a parcel. One that is not decoded yet, or that today's joins cannot carry on, starts over instead. */
    @Nullable
    Reading open(Parcel parcel) {
        if (parcel.source() != null && parcel.partners().size() <= stages.length) {
            try {
                Row source = sources.row(parcel.shapeId(), parcel.source(), parcel.start());
                Reading reading = new Reading(parcel.origin(), parcel.arrival(), source, List.of(), source);
                for (int join = 0; join < parcel.partners().size(); join++) {
                    reading = stages[join]
                            .emitter()
                            .redo(reading, parcel.partners().get(join));
                }
                return reading;
            } catch (BadRecord fromBeforeAReset) {
                // Its original record is all that starting over needs.
            }
        }
        accept(parcel.origin(), parcel.arrival());
        return null;
    }

    void handOver(int partition, Parcel parcel) {
        handOvers.add(partition, parcel);
    }

    void dropVersion(int join, byte[] id) {
        TableChange drop = TableChange.drop(join, id);
        changes.add(task.outlet().homeOf(drop.identity()), drop);
    }

    /**
     * Sends out silent table rows and drops old versions, as far as they are due.
     *
     * @param isFinishing whether a bounded run has joined its last reading
     */
    public void tend(boolean isCaughtUp, boolean isFinishing) {
        for (Stage stage : stages) {
            stage.drain();
            stage.tend(isCaughtUp, isFinishing);
        }
    }

    public void end() {
        for (Stage stage : stages) {
            stage.drain();
            stage.held().flush();
        }
        handOvers.flush();
        changes.flush();
        publishWaiting();
    }

    private void publishWaiting() {
        long now = Arrays.stream(stages).mapToLong(stage -> stage.held().size()).sum();
        task.tally().waiting().add(now - waiting);
        waiting = now;
    }

    public long waiting() {
        return waiting;
    }

    /** Whether it has put off readings for lack of time, and should be given no more until it has caught up. */
    public boolean isBehind() {
        return Arrays.stream(stages).anyMatch(Stage::isBehind);
    }

    /** Whether it needs turns even while no record comes. */
    public boolean isBusy() {
        return Arrays.stream(stages).anyMatch(Stage::isBusy);
    }

    /** Whether {@link #tend} has work, or may soon have, even while no reading comes. */
    public boolean hasChores() {
        return Arrays.stream(stages).anyMatch(stage -> stage.upkeep().hasChores());
    }

    /** Whether any table row may still go out as {@code right_only}. */
    public boolean hasSilentRows() {
        return stages[stages.length - 1].upkeep().hasSilentRows();
    }

    @Override
    public void close() {
        Arrays.stream(stages).forEach(stage -> stage.upkeep().close());
        task.tally().waiting().add(-waiting);
        waiting = 0;
    }
}
