package dev.kmerge.join.table;

import static java.util.Objects.requireNonNull;

import dev.kmerge.join.store.SortedStore;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The rows of a merge by their key. While the whole table fits the cache, not even a miss reads the store. */
@SuppressWarnings("ReferenceEquality") // NOTHING and UNKNOWN are told apart by identity
final class KeyedTable implements Table {
    private static final byte[] NOTHING = {};
    private static final byte[] UNKNOWN = {};
    private static final int LONGEST_EDITED_CHAIN = 64;

    private final SortedStore index;
    private final KnownIds knownIds;
    private final LongSupplier cacheBytes;
    // A key's first row leads to its others. One that holds NOTHING or UNKNOWN only says that much about the key.
    private final Long2ObjectOpenHashMap<TableRow> firstRows = new Long2ObjectOpenHashMap<>(1024, 0.6f);
    private final @Nullable TableRow[] ahead = new TableRow[PREFETCH_KEYS];

    @SuppressWarnings("UnusedVariable") // see TableRow.touch
    private int touched;

    private long weight;
    private boolean isWarm;
    private boolean isComplete;

    KeyedTable(SortedStore index, LongSupplier cacheBytes) {
        this.index = index;
        knownIds = new KnownIds(index);
        this.cacheBytes = cacheBytes;
    }

    @Override
    public SortedStore index() {
        return index;
    }

    /** The first row with this key, which leads to the others; null where there is none. */
    @Nullable
    TableRow first(byte[] key, long hash) {
        TableRow first = firstRows.get(hash);
        if (first == null && isComplete) {
            return null;
        }
        if (first == null || first.stored == UNKNOWN || !RowId.hasKey(first.id, key)) {
            first = load(key, hash);
            cache(key, hash, first);
        } else if (!first.isUsed) {
            first.isUsed = true;
        }
        return first.stored == NOTHING ? null : first;
    }

    @Override
    public void prefetch(long[] hashes, long[] times, int count) {
        for (int i = 0; i < count; i++) {
            ahead[i] = firstRows.get(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            TableRow row = ahead[i];
            touched += row == null ? 0 : row.touch();
        }
    }

    private TableRow load(byte[] key, long hash) {
        List<TableRow> rows = new ArrayList<>();
        byte[] onlyId = knownIds.idOf(key, hash);
        if (onlyId == null) {
            index.scanPrefix(RowId.prefix(key), (id, stored) -> rows.add(new TableRow(id, stored)));
        } else {
            byte[] stored = index.get(onlyId);
            if (stored != null) {
                return new TableRow(onlyId, stored);
            }
        }
        return chain(key, rows);
    }

    private static TableRow chain(byte[] key, List<TableRow> rows) {
        for (int i = 0; i < rows.size(); i++) {
            rows.get(i).next = i + 1 < rows.size() ? rows.get(i + 1) : null;
        }
        return rows.isEmpty() ? new TableRow(RowId.prefix(key), NOTHING) : rows.get(0);
    }

    @Override
    public void warm() {
        if (isWarm) {
            return;
        }
        isWarm = true;
        isComplete = true;
        long room = cacheBytes.getAsLong();
        List<TableRow> rows = new ArrayList<>();
        index.scan(NOTHING, null, false, (id, stored) -> {
            byte[] key = RowId.keyOf(id);
            if (key != null) {
                if (!rows.isEmpty() && !RowId.hasKey(rows.get(0).id, key)) {
                    cacheAll(rows);
                }
                rows.add(new TableRow(id, stored));
            }
            isComplete &= weight < room * 0.9;
            return isComplete;
        });
        if (!isComplete) {
            // The first rows of a table that does not fit are no likelier to be needed than its others.
            firstRows.clear();
            weight = 0;
        } else if (!rows.isEmpty()) {
            cacheAll(rows);
        }
    }

    @Override
    public void prepare() {
        knownIds.survey();
    }

    private void cacheAll(List<TableRow> rows) {
        byte[] key = requireNonNull(RowId.keyOf(rows.get(0).id));
        cache(key, RowId.hash(key), chain(key, rows));
        rows.clear();
    }

    @Override
    public void changed(byte[] key, byte[] id, byte @Nullable [] stored) {
        if (stored != null) {
            knownIds.added(key, id);
        }
        long hash = RowId.hash(key);
        TableRow first = firstRows.get(hash);
        if (first == null ? !isComplete : first.stored == UNKNOWN) {
            return;
        }
        List<TableRow> rows = new ArrayList<>();
        for (TableRow row = first; row != null && row.stored != NOTHING; row = row.next) {
            if (rows.size() == LONGEST_EDITED_CHAIN || !RowId.hasKey(row.id, key)) {
                uncache(key);
                return;
            }
            if (!Arrays.equals(row.id, id)) {
                rows.add(row);
            }
        }
        if (stored != null) {
            rows.add(new TableRow(id, stored));
        }
        if (first != null && RowId.hasKey(first.id, key)) {
            weight -= weightOf(firstRows.remove(hash));
        } else if (first != null) {
            uncache(key);
            return;
        }
        if (!rows.isEmpty()) {
            cache(key, hash, chain(key, rows));
        }
    }

    @Override
    public void forget(byte[] key) {
        knownIds.added(key, null);
        uncache(key);
    }

    private void uncache(byte[] key) {
        long hash = RowId.hash(key);
        if (isComplete || firstRows.containsKey(hash)) {
            cache(key, hash, new TableRow(RowId.prefix(key), UNKNOWN));
        }
    }

    private void cache(byte[] key, long hash, TableRow first) {
        if (weight > cacheBytes.getAsLong()) {
            makeRoom();
        }
        TableRow old = firstRows.put(hash, first);
        weight += weightOf(first) - weightOf(old);
        isComplete &= old == null || RowId.hasKey(old.id, key);
    }

    /** Drops keys at random, but for those in use, until a quarter of the cache is free. */
    private void makeRoom() {
        isComplete = false;
        long wanted = cacheBytes.getAsLong() / 4 * 3;
        while (weight > wanted) {
            weight = 0;
            firstRows.values().removeIf(first -> {
                boolean stays = first.isUsed || ThreadLocalRandom.current().nextBoolean();
                first.isUsed = false;
                weight += stays ? weightOf(first) : 0;
                return !stays;
            });
        }
    }

    private static long weightOf(@Nullable TableRow first) {
        long sum = 0;
        for (TableRow row = first; row != null; row = row.next) {
            sum += row.weight();
        }
        return sum;
    }
}
