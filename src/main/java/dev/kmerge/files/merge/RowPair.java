package dev.kmerge.files.merge;

import dev.kmerge.plan.Side;
import org.jspecify.annotations.Nullable;

/** The two rows that make an output row. One of them may be missing. */
record RowPair(@Nullable FileRow left, @Nullable FileRow right) {
    Side side() {
        return left == null ? Side.RIGHT_ONLY : right == null ? Side.LEFT_ONLY : Side.BOTH;
    }
}
