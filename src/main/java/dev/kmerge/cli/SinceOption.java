package dev.kmerge.cli;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How far back a command looks among the dead letters. */
final class SinceOption {
    @Option(
            names = "--since",
            paramLabel = "DURATION",
            description = "Only the misses of this last stretch of time, such as 1h.")
    private @Nullable Duration since;

    /** Null where there is no limit. */
    @Nullable
    Instant start() {
        Instant now = Instant.now();
        return since == null || since.toSeconds() >= now.getEpochSecond() ? null : now.minus(since);
    }
}
