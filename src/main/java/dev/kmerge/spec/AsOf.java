package dev.kmerge.spec;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What makes a join a {@code merge_asof}: the time columns, and which version a reading takes. */
public record AsOf(
        String leftOn,
        String rightOn,
        Direction direction,
        boolean allowExactMatches,
        @Nullable Span tolerance,
        @Nullable Span history) {

    /** Where to look from the reading's time. */
    public enum Direction {
        BACKWARD,
        FORWARD,
        NEAREST
    }

    /** A distance along the time column: a plain number, or a duration in nanoseconds. */
    public record Span(BigDecimal amount, boolean isDuration) {}
}
