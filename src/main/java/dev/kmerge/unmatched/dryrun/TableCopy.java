package dev.kmerge.unmatched.dryrun;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.unmatched.store.ScratchStore;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One join's index, made from its table's records as the job makes it. */
public final class TableCopy implements SortedStore, AutoCloseable {
    private static final long CACHE_BYTES = 8 << 20;
    private static final int FILTER_BITS = 1 << 25;

    private final JoinPlan plan;
    private final ScratchStore rows = new ScratchStore();
    private final Table table;
    // Most keys that are asked for are missing, and a bit for each key's hash says so without a seek.
    private final BitSet seenKeys = new BitSet();
    private long changes;

    TableCopy(JoinPlan plan) {
        this.plan = plan;
        table = Table.of(plan, this, () -> CACHE_BYTES);
    }

    Table table() {
        return table;
    }

    /** Grows with every change. */
    public long changes() {
        return changes;
    }

    /** Gives each join key once, as dead letters spell it. */
    public void forEachKey(Consumer<String> each) {
        byte[][] last = new byte[1][];
        scan(new byte[0], null, false, (id, _) -> {
            byte[] key = RowId.keyOf(id);
            if (key != null && !Arrays.equals(key, last[0])) {
                last[0] = key;
                each.accept(Strings.nullToEmpty(plan.rightKey().text(key)));
            }
            return true;
        });
    }

    @Override
    public byte @Nullable [] get(byte[] id) {
        return rows.get(id);
    }

    @Override
    public void put(byte[] id, byte @Nullable [] stored) {
        byte[] key = RowId.keyOf(id);
        if (key != null) {
            rows.put(id, stored);
            seenKeys.set(bitOf(key));
            table.changed(key, id, stored);
            changes++;
        }
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
        rows.scan(from, until, backwards, visitor);
    }

    @Override
    public void scanPrefix(byte[] prefix, Visitor visitor) {
        if (seenKeys.get(bitOf(requireNonNull(RowId.keyOf(prefix))))) {
            rows.scanPrefix(prefix, visitor);
        }
    }

    private static int bitOf(byte[] key) {
        return (int) RowId.hash(key) & (FILTER_BITS - 1);
    }

    @Override
    public void close() {
        rows.close();
    }
}
