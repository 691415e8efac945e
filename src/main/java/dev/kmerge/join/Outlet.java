package dev.kmerge.join;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Shape;
import org.jspecify.annotations.Nullable;

/** Where the work of one task goes. All of it becomes visible together with the task's progress, or not at all. */
public interface Outlet extends ChangeOutlet, IndexWriter {
    /** Why the output would refuse any row with the origin's key and timestamp, as the end of a sentence; else null. */
    default @Nullable String refusal(Origin origin) {
        return null;
    }

    /**
     * Writes an output row with the origin's key, timestamp and headers.
     *
     * @param isTraced whether it names its origin in a header
     * @return false, with nothing written, where the output would refuse it for its size
     */
    boolean row(Origin origin, Shape shape, Output row, boolean isTraced);

    /** Sends readings to the {@link Pipeline} of another task. */
    void handOver(int partition, byte[] pack);
}
