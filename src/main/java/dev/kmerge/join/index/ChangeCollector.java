package dev.kmerge.join.index;

import dev.kmerge.join.deadletter.DeadLetterWriter;

/** Where the changes that a table's records make are sent. */
public interface ChangeCollector extends DeadLetterWriter {
    /** How many tasks share the keys. */
    int partitions();

    /** The task that a key belongs to. */
    int homeOf(byte[] key);

    /** The most bytes that one reading or table row may take between tasks or in a store. */
    int largestInternal();

    /** Sends table changes to the {@link Indexer} of a task. */
    void change(int partition, byte[] pack);
}
