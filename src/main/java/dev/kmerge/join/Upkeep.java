package dev.kmerge.join;

import static java.util.Objects.requireNonNull;

import dev.kmerge.plan.JoinPlan;
import dev.kmerge.spec.AsOf;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one join's table needs as time passes: to be counted, to send out its silent rows, to drop old versions. */
final class Upkeep implements AutoCloseable {
    private final Task task;
    private final Turn turn;
    private final Table table;
    private final Emitter emitter;
    private final Consumer<byte[]> dropVersion;
    private final TableCensus census;
    private final @Nullable SilentRows silentRows;
    private final @Nullable OldVersions oldVersions;

    Upkeep(Task task, Turn turn, int join, Emitter emitter, Consumer<byte[]> dropVersion) {
        this.task = task;
        this.turn = turn;
        this.emitter = emitter;
        this.dropVersion = dropVersion;
        JoinPlan plan = task.plan().joins().get(join);
        table = task.tables().get(join);
        census = new TableCensus(
                plan,
                table.index(),
                task.tally(),
                task.partition(),
                task.outlet().partitions());
        silentRows = plan.spec().how().keepsRight()
                ? new SilentRows(join, task.state(), plan.spec().rightOnlyAfter())
                : null;
        OptionalLong history = plan.lengthOf(AsOf::history);
        oldVersions = history.isPresent()
                ? new OldVersions((VersionedTable) table, requireNonNull(plan.time()), history.getAsLong())
                : null;
    }

    void rowChanged(byte[] id, boolean exists) {
        if (silentRows != null) {
            silentRows.changed(id, exists);
        }
    }

    void keyChanged(byte[] key) {
        census.changed();
        if (oldVersions != null && task.outlet().homeOf(key) == task.partition()) {
            oldVersions.changed(key);
        }
    }

    void matched(List<TableRow> rows) {
        if (silentRows != null) {
            rows.forEach(silentRows::matched);
        }
    }

    /** @param mayStillMatch whether held readings are about to be tried again, so that no row can be called silent */
    void tend(boolean isCaughtUp, boolean isFinishing, boolean mayStillMatch) {
        census.advance(turn.now());
        if (silentRows != null) {
            silentRows.advance(turn.now(), isCaughtUp, isFinishing);
            if (!mayStillMatch) {
                silentRows.release(
                        turn,
                        id -> emitter.rightOnly(
                                new TableRow(id, requireNonNull(table.index().get(id))), turn.now()));
            }
        }
        if (oldVersions != null) {
            oldVersions.drop(turn, dropVersion);
        }
    }

    boolean hasChores() {
        return silentRows != null || oldVersions != null || census.isWanted(turn.now());
    }

    boolean hasRowsDue() {
        return silentRows != null && silentRows.hasDue();
    }

    boolean hasSilentRows() {
        return silentRows != null && !silentRows.isEmpty();
    }

    @Override
    public void close() {
        census.close();
    }
}
