package dev.kmerge.join.metrics;

import static java.util.Objects.requireNonNull;

import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.metrics.TableCount.Repeat;
import dev.kmerge.join.metrics.TableCount.Size;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.plan.JoinPlan;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Counts one task's share of a table, a stretch at a time. It counts again only after a change, and the larger the table
 * the more seldom. In an as-of join a key is repeated where it has several rows for one time.
 */
public final class TableCounter {
    static final int ROWS_AT_ONCE = 20_000;
    /** The average pace of all tasks together, which keeps a table that always changes under 1% of a core. */
    private static final int ROWS_A_SECOND = 5000;

    private final JoinPlan plan;
    private final SortedStore index;
    private final TableCount total;
    private final int sharers;
    private final boolean isOurs;
    private boolean hasChanged = true;
    private long nextCount;
    private @Nullable Pass pass;

    public TableCounter(JoinPlan plan, SortedStore index, JobMetrics metrics, int partition, int partitions) {
        this.plan = plan;
        this.index = index;
        total = metrics.of(plan.spec().name()).table();
        sharers = plan.isBroadcast() ? 1 : partitions;
        // Every task sees the whole of a broadcast table, so the first counts it for all.
        isOurs = partition < sharers;
        if (isOurs) {
            total.put(this, null);
        }
    }

    public void changed() {
        hasChanged = true;
    }

    public void advance(long now) {
        if (pass == null && isOurs && hasChanged && now >= nextCount && total.isWanted(now)) {
            hasChanged = false;
            pass = new Pass();
        }
        Size size = pass == null ? null : pass.advance();
        if (size != null) {
            total.put(this, size);
            nextCount = now + 1000 * size.rows() * sharers / ROWS_A_SECOND;
            pass = null;
        }
    }

    public boolean isWanted(long now) {
        return pass != null || (isOurs && total.isWanted(now));
    }

    public void close() {
        total.remove(this);
    }

    /** One walk through the index, in which the rows of a key stand together. */
    private final class Pass {
        private final PriorityQueue<Repeat> mostRepeated = new PriorityQueue<>(Comparator.comparingLong(Repeat::rows));
        private byte @Nullable [] rest = new byte[0];
        private byte[] group = new byte[0];
        private long groupRows;
        private long rows;
        private long repeatedKeys;

        /** Null where there is more to count. */
        @Nullable
        Size advance() {
            rest = index.scanSome(requireNonNull(rest), ROWS_AT_ONCE, this::count);
            if (rest != null) {
                return null;
            }
            endGroup();
            return new Size(rows, repeatedKeys, List.copyOf(mostRepeated));
        }

        private void count(byte[] id) {
            if (RowId.keyOf(id) == null) {
                return;
            }
            int length = id.length - RowId.identityOf(id, plan.time() != null).length;
            if (!Arrays.equals(id, 0, length, group, 0, group.length)) {
                endGroup();
                group = Arrays.copyOf(id, length);
            }
            groupRows++;
            rows++;
        }

        private void endGroup() {
            String key = groupRows > 1 ? plan.leftKey().text(requireNonNull(RowId.keyOf(group))) : null;
            if (key != null) {
                repeatedKeys++;
                mostRepeated.add(new Repeat(DeadLetter.cut(key), groupRows));
                if (mostRepeated.size() > TableCount.MOST_NAMED) {
                    mostRepeated.remove();
                }
            }
            groupRows = 0;
        }
    }
}
