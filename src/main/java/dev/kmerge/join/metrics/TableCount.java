package dev.kmerge.join.metrics;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The size of this copy's share of a table, as its tasks last counted it. They count only while someone asks. */
public final class TableCount {
    static final int MOST_NAMED = 10;
    /** Longer than the time between two scrapes of any usual Prometheus. */
    private static final long INTEREST_MS = Duration.ofMinutes(6).toMillis();

    /** A key that stands on several rows. */
    public record Repeat(String key, long rows) {}

    /**
     * The rows that have a key, and how many keys are repeated.
     *
     * @param mostRepeated the few keys with the most rows, most first
     */
    public record Size(long rows, long repeatedKeys, List<Repeat> mostRepeated) {
        static final Size EMPTY = new Size(0, 0, List.of());

        Size plus(Size other) {
            return new Size(
                    rows + other.rows,
                    repeatedKeys + other.repeatedKeys,
                    Stream.concat(mostRepeated.stream(), other.mostRepeated.stream())
                            .sorted(Comparator.comparingLong(Repeat::rows)
                                    .reversed()
                                    .thenComparing(Repeat::key))
                            .limit(MOST_NAMED)
                            .toList());
        }
    }

    private final Map<TableCounter, Optional<Size>> shares = new ConcurrentHashMap<>();
    private volatile long wantedUntil;

    /** Empty until every task here has counted its share once. */
    public Optional<Size> ask(long now) {
        wantedUntil = now + INTEREST_MS;
        return shares.values().stream()
                .reduce(Optional.of(Size.EMPTY), (sum, share) -> sum.flatMap(size -> share.map(size::plus)));
    }

    boolean isWanted(long now) {
        return now < wantedUntil;
    }

    /** Null is a share that is not counted yet. */
    void put(TableCounter share, @Nullable Size size) {
        shares.put(share, Optional.ofNullable(size));
    }

    void remove(TableCounter share) {
        shares.remove(share);
    }
}
