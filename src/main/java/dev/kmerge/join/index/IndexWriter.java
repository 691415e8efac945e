package dev.kmerge.join.index;

import org.jspecify.annotations.Nullable;

/** Takes the entries of the joins' indexes. */
public interface IndexWriter {
    /** Writes a row of a join's index; null deletes it. */
    void index(int join, int partition, byte[] id, byte @Nullable [] stored);
}
