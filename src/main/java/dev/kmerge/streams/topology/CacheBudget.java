package dev.kmerge.streams.topology;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/** Shares a third of the heap among the caches of all tables that are in use. */
final class CacheBudget implements LongSupplier {
    private final long total = Runtime.getRuntime().maxMemory() / 3;
    private final AtomicInteger tables = new AtomicInteger();

    void add(int count) {
        tables.addAndGet(count);
    }

    /** The bytes that one cache may take now. */
    @Override
    public long getAsLong() {
        return total / Math.max(1, tables.get());
    }
}
