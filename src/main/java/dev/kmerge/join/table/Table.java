package dev.kmerge.join.table;

import dev.kmerge.join.store.SortedStore;
import dev.kmerge.plan.JoinPlan;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A join's index, behind a cache of bounded size. One thread uses it. */
public sealed interface Table permits KeyedTable, VersionedTable {

    /** The most keys that one {@link #prefetch} takes. */
    int PREFETCH_KEYS = 64;

    /** The table of this join, whose cache takes about {@code cacheBytes} of heap. */
    static Table of(JoinPlan plan, SortedStore index, LongSupplier cacheBytes) {
        return plan.time() == null ? new KeyedTable(index, cacheBytes) : new VersionedTable(index, cacheBytes);
    }

    SortedStore index();

    /** Fills the cache, the first time that it is called. The index must be loaded by then. */
    default void warm() {}

    /** Does a bounded piece of work that makes later look-ups faster. */
    default void prepare() {}

    /** Draws what the cache has for these keys' hashes, at these times, into the processor's cache. */
    void prefetch(long[] hashes, long[] times, int count);

    /** Follows a change that the index already has; null is a deletion. */
    void changed(byte[] key, byte[] id, byte @Nullable [] stored);

    /** Follows a change that another thread made, by reading the key again when it is next needed. */
    void forget(byte[] key);
}
