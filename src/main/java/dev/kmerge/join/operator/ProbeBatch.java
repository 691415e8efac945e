package dev.kmerge.join.operator;

import dev.kmerge.join.pending.HeldReadings;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * The readings that a join is about to look up, in order. One look-up at a time spends most of its time waiting for
 * memory; a table that knows the next few dozen can wait for all of them at once.
 */
final class ProbeBatch {
    private static final int CAPACITY = Table.PREFETCH_KEYS;

    /** Takes a reading with its key, which may be null, and the key's hash. */
    interface Taker {
        void take(Reading reading, byte @Nullable [] key, long hash);
    }

    private final Reading[] readings = new Reading[CAPACITY];
    private final byte[] @Nullable [] keys = new byte[CAPACITY][];
    private final long[] hashes = new long[CAPACITY];
    private final long[] times = new long[CAPACITY];
    private int size;

    /** Returns whether there is room for another. */
    boolean add(Reading reading, byte @Nullable [] key, long time) {
        readings[size] = reading;
        keys[size] = key;
        hashes[size] = key == null ? 0 : RowId.hash(key);
        times[size] = time;
        return ++size < CAPACITY;
    }

    void drain(Table table, HeldReadings held, Taker taker) {
        int count = size;
        size = 0;
        table.prefetch(hashes, times, count);
        held.prefetch(hashes, count);
        for (int i = 0; i < count; i++) {
            taker.take(readings[i], keys[i], hashes[i]);
        }
    }
}
