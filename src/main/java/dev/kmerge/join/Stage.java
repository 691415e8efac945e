package dev.kmerge.join;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.join.Matcher.Verdict;
import dev.kmerge.join.Parcel.Arrival;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.spec.Join;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One join in one task: decides whether a reading goes to another task, joins, waits or misses. */
final class Stage {
    /** How long a table record may take to have effect. */
    private static final long TABLE_DELAY_MS = 1000;

    private final Task task;
    private final Pipeline pipeline;
    private final Turn turn;
    private final JoinPlan plan;
    private final Table table;
    private final Matcher matcher;
    private final Emitter emitter;
    private final Misses misses;
    private final Lookahead lookahead = new Lookahead();
    private final HeldReadings held;
    private final Upkeep upkeep;
    private final BitSet keySuppliers;
    private final @Nullable FirstReadings firstReadings;

    private final long patience;
    private final boolean isAsOf;
    private final boolean isRouted;
    private final boolean keepsOrder;
    private boolean isBehind;

    Stage(Task task, Pipeline pipeline, Turn turn, int number, @Nullable Stage next) {
        this.task = task;
        this.pipeline = pipeline;
        this.turn = turn;

        plan = task.plan().joins().get(number);
        table = task.tables().get(number);
        matcher = new Matcher(plan, table, task.formats().shapes());
        emitter = new Emitter(task, plan, matcher.rows(), next);
        misses = new Misses(plan);
        held = new HeldReadings(number, task.state());
        upkeep = new Upkeep(task, turn, number, emitter, id -> pipeline.dropVersion(number, id));
        keySuppliers = task.plan().keySuppliers(number);
        Join spec = plan.spec();
        firstReadings = spec.validate().uniqueLeft() ? new FirstReadings(number, task.state()) : null;
        patience = task.isBounded() ? 0 : spec.patience().toMillis();
        isAsOf = spec.asOf() != null;
        isRouted = task.outlet().partitions() > 1 && (!plan.isBroadcast() || firstReadings != null);
        // Without a key there is no order to keep, and one miss would hold up every reading.
        keepsOrder = isAsOf || !plan.leftKey().isEmpty();
    }

    Emitter emitter() {
        return emitter;
    }

    HeldReadings held() {
        return held;
    }

    Upkeep upkeep() {
        return upkeep;
    }

    /** Takes a reading, which may stay in line until the next {@link #drain}. */
    void offer(Reading reading) {
        try {
            byte[] key = matcher.keyOf(reading.row());
            int home = isRouted && key != null ? task.outlet().homeOf(key) : task.partition();
            if (key != null && home != task.partition()) {
                handOver(reading, key, home);
            } else if (!lookahead.add(reading, key, key == null ? 0 : matcher.timeOf(reading.row()))) {
                drain();
            }
        } catch (BadRecord e) {
            report(Misses.badRecord(reading.origin(), plan.spec().name(), e));
        }
    }

    private void handOver(Reading reading, byte[] key, int home) {
        Parcel parcel = parcel(reading, key);
        if (parcel != null) {
            pipeline.handOver(home, parcel);
        }
    }

    void drain() {
        lookahead.drain(table, held, (reading, key, hash) -> {
            try {
                if (key == null) {
                    missForNull(reading);
                } else {
                    admit(reading, key, hash);
                }
            } catch (BadRecord e) {
                report(Misses.badRecord(reading.origin(), plan.spec().name(), e));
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
        if (turn.isSpent() && !isAsOf) {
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
        return reading.arrival() == Arrival.LIVE || (written > turn.tablesAsOf() && written <= turn.now());
    }

    /** Joins the reading or reports it, and returns false where it may still wait for a partner instead. */
    private boolean settle(Reading reading, byte[] key, long hash, boolean isLastChance) {
        Verdict verdict = matcher.match(reading.row(), key, hash);
        List<TableRow> partners = matcher.partners();
        turn.spend(Math.max(0, matcher.examined() - 1));
        upkeep.matched(partners);
        if (verdict == Verdict.MATCHED) {
            for (int i = 0; i < partners.size(); i++) {
                emitter.both(reading, key, partners.get(i));
                turn.spendBytes(partners.get(i).stored.length);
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

    private boolean settleHeld(Parcel parcel, boolean isLastChance) {
        Reading reading = pipeline.open(parcel);
        try {
            byte[] key = reading == null ? null : matcher.keyOf(reading.row());
            if (reading != null && key != null) {
                return settle(reading, key, RowId.hash(key), isLastChance);
            } else if (reading != null) {
                missForNull(reading);
            }
        } catch (BadRecord e) {
            report(Misses.badRecord(parcel.origin(), plan.spec().name(), e));
        }
        return true;
    }

    private void hold(Reading reading, byte[] key, long hash) {
        Parcel parcel = parcel(reading, key);
        if (parcel != null) {
            held.hold(parcel, hash, turn.now());
        }
    }

    /** Null, after a dead letter, where the reading is too large to be stored or sent on. */
    private @Nullable Parcel parcel(Reading reading, byte[] key) {
        Parcel parcel = reading.parcel(task.formats().shapes());
        if (parcel.size() <= task.outlet().largestInternal()) {
            return parcel;
        }
        report(misses.tooLargeToCarry(
                reading.origin(), key, parcel.size(), task.outlet().largestInternal()));
        return null;
    }

    private void report(DeadLetter letter) {
        task.tally().report(letter, task.outlet());
    }

    /** The table is loaded: from here on it is cached, and whatever waits is tried against it. */
    void open() {
        table.warm();
        if (!isAsOf) {
            held.retryAll();
        }
    }

    void tableChanged(byte[] id, byte @Nullable [] stored) {
        upkeep.rowChanged(id, stored != null);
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
        upkeep.keyChanged(key);
        if (!isAsOf && held.size() > 0) {
            held.retry(RowId.hash(key));
        }
    }

    /** Lets go of the readings whose station has come or whose time is up. */
    void release() {
        table.prepare();
        held.sweep(turn, keepsOrder, parcel -> settleHeld(parcel, false));
        isBehind &= held.isRetrying();
        // Under a condition, a reading may wait only because an earlier one of its key does.
        boolean freesOthers = !isAsOf && keepsOrder && plan.condition() != null;
        // A wait is not over while a row that came in time may still be on its way from the table's topic.
        long heldBy = Math.min(turn.now() - patience, turn.tablesAsOf() - Math.max(0, patience - TABLE_DELAY_MS));
        turn.renew();
        held.expire(patience == 0 ? Long.MAX_VALUE : heldBy, turn, (parcel, hash) -> {
            settleHeld(parcel, true);
            if (freesOthers) {
                held.retry(hash);
            }
        });
    }

    void tend(boolean isCaughtUp, boolean isFinishing) {
        upkeep.tend(isCaughtUp && !isBehind, isFinishing, held.isRetrying());
    }

    boolean isBehind() {
        return isBehind;
    }

    boolean isBusy() {
        return held.size() > 0 || upkeep.hasRowsDue();
    }
}
