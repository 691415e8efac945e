package dev.kmerge.join.operator;

import dev.kmerge.join.pending.WorkBudget;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.VersionedTable;
import dev.kmerge.plan.TimeAxis;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Deletes the versions that an as-of join's {@code history} has dropped. The oldest and the last of them stay, so that a
 * reading which needs any of them still finds one, and is known to be too late.
 */
final class OldVersions {
    /** Long enough for the deletions of one round to have come back before the next. */
    private static final long ROUND_MS = 5000;

    private static final int VERSIONS_AT_ONCE = 100_000;

    private final VersionedTable table;
    private final TimeAxis axis;
    private final long history;
    private final Set<ByteBuffer> changedKeys = new HashSet<>();
    private final Deque<ByteBuffer> round = new ArrayDeque<>();
    private long nextRound;

    OldVersions(VersionedTable table, TimeAxis axis, long history) {
        this.table = table;
        this.axis = axis;
        this.history = history;
    }

    void changed(byte[] key) {
        changedKeys.add(ByteBuffer.wrap(key));
    }

    @SuppressWarnings("ByteBufferBackingArray")
    void drop(WorkBudget budget, Consumer<byte[]> delete) {
        if (round.isEmpty() && budget.now() >= nextRound) {
            round.addAll(changedKeys);
            changedKeys.clear();
            nextRound = budget.now() + ROUND_MS;
        }
        while (!round.isEmpty() && !budget.isSpent()) {
            budget.spend(20 + drop(round.remove().array(), delete));
        }
    }

    private int drop(byte[] key, Consumer<byte[]> delete) {
        VersionedTable.Version newest = table.floor(key, RowId.hash(key), Long.MAX_VALUE);
        if (newest == null) {
            return 0;
        }
        NavigableMap<Long, List<byte[]>> idsByTime = new TreeMap<>();
        byte[] pastHorizon = SortedStore.after(RowId.prefix(key, axis.before(newest.time(), history)));
        table.index().scan(RowId.prefix(key), pastHorizon, false, (id, stored) -> {
            idsByTime
                    .computeIfAbsent(RowId.timeOf(id), time -> new ArrayList<>(1))
                    .add(id);
            return idsByTime.size() < VERSIONS_AT_ONCE;
        });
        int found = idsByTime.size();
        idsByTime.pollLastEntry(); // still in force at the horizon
        idsByTime.pollLastEntry();
        idsByTime.pollFirstEntry();
        idsByTime.values().forEach(ids -> ids.forEach(delete));
        return found;
    }
}
