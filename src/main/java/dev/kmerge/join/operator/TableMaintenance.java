package dev.kmerge.join.operator;

import static java.util.Objects.requireNonNull;

import dev.kmerge.join.metrics.TableCounter;
import dev.kmerge.join.pending.WorkBudget;
import dev.kmerge.join.table.Table;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.join.table.VersionedTable;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.spec.AsOf;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one join's table needs as time passes: to be counted, to send out its silent rows, to drop old versions. */
final class TableMaintenance implements AutoCloseable {
    private final JoinContext task;
    private final WorkBudget budget;
    private final Table table;
    private final RowEmitter emitter;
    private final Consumer<byte[]> dropVersion;
    private final TableCounter counter;
    private final @Nullable SilentRows silentRows;
    private final @Nullable OldVersions oldVersions;

    TableMaintenance(JoinContext task, WorkBudget budget, int join, RowEmitter emitter, Consumer<byte[]> dropVersion) {
        this.task = task;
        this.budget = budget;
        this.emitter = emitter;
        this.dropVersion = dropVersion;
        JoinPlan plan = task.plan().joins().get(join);
        table = task.tables().get(join);
        counter = new TableCounter(
                plan,
                table.index(),
                task.metrics(),
                task.partition(),
                task.collector().partitions());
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
        counter.changed();
        if (oldVersions != null && task.collector().homeOf(key) == task.partition()) {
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
        counter.advance(budget.now());
        if (silentRows != null) {
            silentRows.advance(budget.now(), isCaughtUp, isFinishing);
            if (!mayStillMatch) {
                silentRows.release(
                        budget,
                        id -> emitter.rightOnly(
                                new TableRow(id, requireNonNull(table.index().get(id))), budget.now()));
            }
        }
        if (oldVersions != null) {
            oldVersions.drop(budget, dropVersion);
        }
    }

    boolean hasChores() {
        return silentRows != null || oldVersions != null || counter.isWanted(budget.now());
    }

    boolean hasRowsDue() {
        return silentRows != null && silentRows.hasDue();
    }

    boolean hasSilentRows() {
        return silentRows != null && !silentRows.isEmpty();
    }

    @Override
    public void close() {
        counter.close();
    }
}
