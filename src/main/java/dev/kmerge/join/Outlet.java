package dev.kmerge.join;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Shape;
import org.jspecify.annotations.Nullable;

/** Where the work of one task goes. All of it becomes visible together with the task's progress, or not at all. */
public interface Outlet {
    /** How many tasks share the keys. */
    int partitions();

    /** The task that a key belongs to. */
    int homeOf(byte[] key);

    /** The most bytes that one reading or table row may take between tasks or in a store. */
    int largestInternal();

    /**
     * Writes an output row with the origin's key, timestamp and headers.
     *
     * @param isTraced whether it names its origin in a header
     * @return false, with nothing written, where the output would refuse it for its size
     */
    boolean row(Origin origin, Shape shape, Output row, boolean isTraced);

    void deadLetter(DeadLetter letter);

    /** Sends readings to the {@link Pipeline} of another task. */
    void handOver(int partition, byte[] pack);

    /** Sends table changes to the {@link Indexer} of a task. */
    void change(int partition, byte[] pack);

    /** Writes a row of a join's index; null deletes it. */
    void index(int join, int partition, byte[] id, byte @Nullable [] stored);
}
