package dev.kmerge.join.operator;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.index.ChangeCollector;
import dev.kmerge.join.index.IndexWriter;
import dev.kmerge.join.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Where the work of one task goes. All of it becomes visible together with the task's progress, or not at all. */
public interface RecordCollector extends ChangeCollector, IndexWriter {
    /** Why the output would refuse any row with the origin's key and timestamp, as the end of a sentence; else null. */
    default @Nullable String refusal(SourceRecord origin) {
        return null;
    }

    /**
     * Writes an output row with the origin's key, timestamp and headers.
     *
     * @param isTraced whether it names its origin in a header
     * @return false, with nothing written, where the output would refuse it for its size
     */
    boolean row(SourceRecord origin, RowSchema rowSchema, Output row, boolean isTraced);

    /** Sends readings to the {@link JoinChain} of another task. */
    void repartition(int partition, byte[] pack);
}
