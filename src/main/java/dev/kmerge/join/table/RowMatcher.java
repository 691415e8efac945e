package dev.kmerge.join.table;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.table.VersionedTable.Version;
import dev.kmerge.plan.Condition;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.TimeAxis;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.AsOf.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds a left row's partners in a table, by the join's keys, condition, direction and validation. */
public final class RowMatcher {
    /** How a look-up ended. */
    public enum Verdict {
        MATCHED,
        /** No row has the key or, in an as-of join, none lies in the direction. */
        NO_ROW,
        /** The nearest version is further away than the tolerance. */
        TOO_FAR,
        /** There are rows, but none passes the condition. */
        REJECTED,
        /** Several rows match, where validation allows one. They are the {@link #partners}. */
        REPEATED,
        /** The answer is a version that the join's history no longer keeps. */
        TOO_LATE
    }

    private final JoinPlan plan;
    private final Table table;
    private final StoredRows rows;
    private final @Nullable Condition condition;
    private final boolean allowsOneRow;
    private final long tolerance;
    private final OptionalLong history;
    private final List<TableRow> partners = new ArrayList<>();
    private int examined;

    public RowMatcher(JoinPlan plan, Table table, RowSchemas rowSchemas) {
        this.plan = plan;
        this.table = table;
        rows = new StoredRows(plan.spec().table(), plan.right(), rowSchemas);
        condition = plan.condition();
        allowsOneRow = plan.spec().validate().uniqueRight();
        tolerance = plan.lengthOf(AsOf::tolerance).orElse(Long.MAX_VALUE);
        history = plan.lengthOf(AsOf::history);
    }

    /** The row's look-up key; null where it, or an as-of join's time, is null. */
    public byte @Nullable [] keyOf(Row left) {
        TimeAxis time = plan.time();
        return time != null && time.ofLeft(left).isEmpty()
                ? null
                : plan.leftKey().read(left);
    }

    /** The as-of time of a row that has a key; 0 in a merge. */
    public long timeOf(Row left) {
        TimeAxis time = plan.time();
        return time == null ? 0 : time.ofLeft(left).orElseThrow();
    }

    /** Looks up a row with the key that {@link #keyOf} gave. */
    public Verdict match(Row left, byte[] key) {
        return match(left, key, RowId.hash(key));
    }

    public Verdict match(Row left, byte[] key, long hash) {
        partners.clear();
        examined = 0;
        return table instanceof KeyedTable keyed
                ? matchRows(left, keyed.first(key, hash))
                : matchVersion(left, key, hash);
    }

    /** Whether a left row counts for validation: all do, but for those that the condition rejects. */
    public boolean counts(Row left, byte[] key, long hash) {
        return condition == null || match(left, key, hash) != Verdict.REJECTED;
    }

    /** The rows that the last look-up found, until the next. */
    public List<TableRow> partners() {
        return partners;
    }

    /** How many rows the last look-up considered. */
    public int examined() {
        return examined;
    }

    public StoredRows rows() {
        return rows;
    }

    private Verdict matchRows(Row left, @Nullable TableRow first) {
        for (TableRow row = first; row != null; row = row.next) {
            consider(left, row);
        }
        if (partners.isEmpty()) {
            return first == null ? Verdict.NO_ROW : Verdict.REJECTED;
        }
        return allowsOneRow && partners.size() > 1 ? Verdict.REPEATED : Verdict.MATCHED;
    }

    private void consider(Row left, TableRow row) {
        examined++;
        if (condition == null || condition.test(left, row.row(rows))) {
            partners.add(row);
        }
    }

    private Verdict matchVersion(Row left, byte[] key, long hash) {
        VersionedTable versions = (VersionedTable) table;
        TimeAxis axis = requireNonNull(plan.time());
        AsOf asOf = requireNonNull(plan.spec().asOf());
        long time = axis.ofLeft(left).orElseThrow();
        int gap = asOf.allowExactMatches() ? 0 : 1;
        Version before = asOf.direction() == Direction.FORWARD || time < Long.MIN_VALUE + gap
                ? null
                : versions.floor(key, hash, time - gap);
        Version after = asOf.direction() == Direction.BACKWARD || time > Long.MAX_VALUE - gap
                ? null
                : versions.ceiling(key, hash, time + gap);
        // As in pandas, the earlier version wins where both are as near.
        Version chosen = before == null
                        || (after != null && axis.distance(after.time(), time) < axis.distance(before.time(), time))
                ? after
                : before;
        if (chosen == null) {
            return Verdict.NO_ROW;
        }
        if (history.isPresent() && chosen.time() < Long.MAX_VALUE) {
            Version successor = versions.ceiling(key, hash, chosen.time() + 1);
            long newest =
                    requireNonNull(versions.floor(key, hash, Long.MAX_VALUE)).time();
            if (successor != null && successor.time() <= axis.before(newest, history.getAsLong())) {
                return Verdict.TOO_LATE;
            }
        }
        if (axis.distance(chosen.time(), time) > tolerance) {
            return Verdict.TOO_FAR;
        }
        consider(left, chosen.row());
        return partners.isEmpty() ? Verdict.REJECTED : Verdict.MATCHED;
    }
}
