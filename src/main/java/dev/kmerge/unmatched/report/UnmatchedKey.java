package dev.kmerge.unmatched.report;

import dev.kmerge.join.deadletter.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of one join, key and reason.
 *
 * @param suggestion the table key that was probably meant
 * @param resolvable whether the sample would match now or, where it was refused, would now be taken
 * @param detail the sample's sentence
 * @param sample one of the records as JSON text; null where it cannot be read, or was not asked for
 */
public record UnmatchedKey(
        @Nullable String join,
        @Nullable String key,
        Reason reason,
        long count,
        Instant firstSeen,
        Instant lastSeen,
        @Nullable String suggestion,
        boolean resolvable,
        String detail,
        @Nullable String sample) {}
