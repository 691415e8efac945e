package dev.kmerge.join.operator;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.LetterFactory;
import dev.kmerge.join.pending.HeldReadings;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.pending.WorkBudget;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.RowMatcher;
import dev.kmerge.join.table.RowMatcher.Verdict;
import dev.kmerge.join.table.Table;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.spec.Join;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One join in one task: decides whether a reading goes to another task, joins, waits or misses. */
final class JoinOperator {
    /** How long a table record may take to have effect. */
    private static final long TABLE_DELAY_MS = 1000;

    /** Takes a stored reading through the joins that it had passed. */
    interface Resumer {
        /** Null where the reading has had to start over. */
        @Nullable
        Reading resume(PendingRecord pendingRecord);
    }

    private final JoinContext task;
    private final Repartitioner repartitioner;
    private final Resumer resumer;
    private final WorkBudget budget;
    private final JoinPlan plan;
    private final Table table;
    private final RowMatcher matcher;
    private final RowEmitter emitter;
    private final LetterFactory misses;
    private final ProbeBatch probes = new ProbeBatch();
    private final HeldReadings held;
    private final TableMaintenance maintenance;
    private final BitSet keySuppliers;
    private final @Nullable FirstReadings firstReadings;

    private final long patience;
    private final boolean isAsOf;
    private final boolean isRouted;
    private final boolean keepsOrder;
    private boolean isBehind;

    /** The last join of a chain has no {@code next}. */
    JoinOperator(
            JoinContext task,
            WorkBudget budget,
            int number,
            Repartitioner repartitioner,
            Resumer resumer,
            @Nullable Consumer<Reading> next) {
        this.task = task;
        this.repartitioner = repartitioner;
        this.resumer = resumer;
        this.budget = budget;

        plan = task.plan().joins().get(number);
        table = task.tables().get(number);
        matcher = new RowMatcher(plan, table, task.formats().rowSchemas());
        emitter = new RowEmitter(task, plan, matcher.rows(), next);
        misses = new LetterFactory(plan);
        held = new HeldReadings(number, task.state());
        maintenance = new TableMaintenance(task, budget, number, emitter, id -> repartitioner.dropVersion(number, id));
        keySuppliers = task.plan().keySuppliers(number);
        Join spec = plan.spec();
        firstReadings = spec.validate().uniqueLeft() ? new FirstReadings(number, task.state()) : null;
        patience = task.isBounded() ? 0 : spec.patience().toMillis();
        isAsOf = spec.asOf() != null;
        isRouted = task.collector().partitions() > 1 && (!plan.isBroadcast() || firstReadings != null);
        // Without a key there is no order to keep, and one miss would hold up every reading.
        keepsOrder = isAsOf || !plan.leftKey().isEmpty();
    }

    RowEmitter emitter() {
        return emitter;
    }

    HeldReadings held() {
        return held;
    }

    TableMaintenance maintenance() {
        return maintenance;
    }

    /** Takes a reading, which may stay in line until the next {@link #drain}. */
    void offer(Reading reading) {
        try {
            byte[] key = matcher.keyOf(reading.row());
            int home = isRouted && key != null ? task.collector().homeOf(key) : task.partition();
            if (key != null && home != task.partition()) {
                repartition(reading, key, home);
            } else if (!probes.add(reading, key, key == null ? 0 : matcher.timeOf(reading.row()))) {
                drain();
            }
        } catch (BadRecord e) {
            report(LetterFactory.badRecord(reading.origin(), plan.spec().name(), e));
        }
    }

    private void repartition(Reading reading, byte[] key, int home) {
        PendingRecord pendingRecord = pendingRecord(reading, key);
        if (pendingRecord != null) {
            repartitioner.send(home, pendingRecord);
        }
    }

    void drain() {
        probes.drain(table, held, (reading, key, hash) -> {
            try {
                if (key == null) {
                    missForNull(reading);
                } else {
                    admit(reading, key, hash);
                }
            } catch (BadRecord e) {
                report(LetterFactory.badRecord(reading.origin(), plan.spec().name(), e));
            }
        });
    }

    private void missForNull(Reading reading) {
        if (keySuppliers.stream().noneMatch(reading::missed)) {
            report(misses.nullKey(reading.origin()));
        }
        emitter.leftOnly(reading, null);
    }

    private void admit(Reading reading, byte[] key, long hash) {
        if (firstReadings != null && matcher.counts(reading.row(), key, hash)) {
            String rival = firstReadings.rival(key, reading);
            if (rival != null) {
                report(misses.repeatedReading(reading.origin(), key, rival));
                return;
            }
        }
        if (budget.isSpent() && !isAsOf) {
            // Repeated keys or a long scan have used up the turn, so the rest of the batch is put off.
            hold(reading, key, hash);
            held.retry(hash);
            isBehind = true;
        } else if ((keepsOrder && held.has(hash))
                || (isAsOf && patience > 0 && mayGetBetterVersion(reading))
                || !settle(reading, key, hash, isAsOf || patience == 0)) {
            hold(reading, key, hash);
        }
    }

    /** A live reading may, and so may one of a backlog that has overtaken what its table was sent before it. */
    private boolean mayGetBetterVersion(Reading reading) {
        long written = reading.origin().timestamp();
        return reading.arrival() == Arrival.LIVE || (written > budget.tablesAsOf() && written <= budget.now());
    }

    /** Joins the reading or reports it, and returns false where it may still wait for a partner instead. */
    private boolean settle(Reading reading, byte[] key, long hash, boolean isLastChance) {
        Verdict verdict = matcher.match(reading.row(), key, hash);
        List<TableRow> partners = matcher.partners();
        budget.spend(Math.max(0, matcher.examined() - 1));
        maintenance.matched(partners);
        if (verdict == Verdict.MATCHED) {
            for (int i = 0; i < partners.size(); i++) {
                emitter.both(reading, key, partners.get(i));
                budget.spendBytes(partners.get(i).stored().length);
            }
            if (partners.size() > 1) {
                emitter.counts().extraRows().add(partners.size() - 1);
            }
        } else if (verdict == Verdict.REPEATED) {
            report(misses.of(verdict, reading.origin(), key, partners));
        } else if (isLastChance) {
            report(misses.of(verdict, reading.origin(), key, partners));
            emitter.leftOnly(reading, key);
        } else {
            return false;
        }
        return true;
    }

    private boolean settleHeld(PendingRecord pendingRecord, boolean isLastChance) {
        Reading reading = resumer.resume(pendingRecord);
        try {
            byte[] key = reading == null ? null : matcher.keyOf(reading.row());
            if (reading != null && key != null) {
                return settle(reading, key, RowId.hash(key), isLastChance);
            } else if (reading != null) {
                missForNull(reading);
            }
        } catch (BadRecord e) {
            report(LetterFactory.badRecord(pendingRecord.origin(), plan.spec().name(), e));
        }
        return true;
    }

    private void hold(Reading reading, byte[] key, long hash) {
        PendingRecord pendingRecord = pendingRecord(reading, key);
        if (pendingRecord != null) {
            held.hold(pendingRecord, hash, budget.now());
        }
    }

    /** Null, after a dead letter, where the reading is too large to be stored or sent on. */
    private @Nullable PendingRecord pendingRecord(Reading reading, byte[] key) {
        PendingRecord pendingRecord = reading.pendingRecord(task.formats().rowSchemas());
        if (pendingRecord.size() <= task.collector().largestInternal()) {
            return pendingRecord;
        }
        report(misses.tooLargeToCarry(
                reading.origin(), key, pendingRecord.size(), task.collector().largestInternal()));
        return null;
    }

    private void report(DeadLetter letter) {
        task.metrics().report(letter, task.collector());
    }

    /** The table is loaded: from here on it is cached, and whatever waits is tried against it. */
    void open() {
        table.warm();
        if (!isAsOf) {
            held.retryAll();
        }
    }

    void tableChanged(byte[] id, byte @Nullable [] stored) {
        maintenance.rowChanged(id, stored != null);
        byte[] key = RowId.keyOf(id);
        if (key != null) {
            table.changed(key, id, stored);
            keyChanged(key);
        }
    }

    void sharedTableChanged(byte[] key) {
        table.forget(key);
        keyChanged(key);
    }

    private void keyChanged(byte[] key) {
        maintenance.keyChanged(key);
        if (!isAsOf && held.size() > 0) {
            held.retry(RowId.hash(key));
        }
    }

    /** Lets go of the readings whose station has come or whose time is up. */
    void release() {
        table.prepare();
        held.sweep(budget, keepsOrder, pendingRecord -> settleHeld(pendingRecord, false));
        isBehind &= held.isRetrying();
        // Under a condition, a reading may wait only because an earlier one of its key does.
        boolean freesOthers = !isAsOf && keepsOrder && plan.condition() != null;
        // A wait is not over while a row that came in time may still be on its way from the table's topic.
        long heldBy = Math.min(budget.now() - patience, budget.tablesAsOf() - Math.max(0, patience - TABLE_DELAY_MS));
        budget.renew();
        held.expire(patience == 0 ? Long.MAX_VALUE : heldBy, budget, (pendingRecord, hash) -> {
            settleHeld(pendingRecord, true);
            if (freesOthers) {
                held.retry(hash);
            }
        });
    }

    void tend(boolean isCaughtUp, boolean isFinishing) {
        maintenance.tend(isCaughtUp && !isBehind, isFinishing, held.isRetrying());
    }

    boolean isBehind() {
        return isBehind;
    }

    boolean isBusy() {
        return held.size() > 0 || maintenance.hasRowsDue();
    }
}
