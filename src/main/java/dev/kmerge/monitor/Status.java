package dev.kmerge.monitor;

import static java.util.stream.Collectors.toMap;

import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.metrics.TableCount;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Side;
import dev.kmerge.spec.Join;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that the page shows but the unmatched keys. What is not known yet is null.
 *
 * @param state {@code loading}, {@code joining} or {@code stopped}
 * @param problem why Kafka has not told the lag, or what holds a table back
 */
record Status(
        String name,
        String stream,
        String output,
        String state,
        @Nullable String problem,
        long now,
        long startedAt,
        long readings,
        long waiting,
        @Nullable Long lag,
        List<OfJoin> joins,
        List<History.Point> history,
        boolean offersTryAJoin) {

    record OfJoin(
            String name,
            String table,
            String how,
            List<String> on,
            double waitSeconds,
            boolean isBroadcast,
            Map<String, Long> rows,
            Map<String, Long> misses,
            TableCount.@Nullable Size size,
            @Nullable Double tableAgeSeconds,
            @Nullable Long tableLag) {

        static OfJoin of(JoinPlan plan, JobMetrics metrics, Positions positions, long now) {
            Join join = plan.spec();
            JobMetrics.Counts counts = metrics.of(join.name());
            String table = join.table().topic();
            return new OfJoin(
                    join.name(),
                    table,
                    join.asOf() == null ? join.how().name().toLowerCase(Locale.ROOT) : "as-of",
                    join.leftKeys(),
                    join.patience().toMillis() / 1000.0,
                    plan.isBroadcast(),
                    sums(List.of(Side.values()), counts::rows),
                    sums(List.of(Reason.values()), counts::misses),
                    counts.table().ask(now).orElse(null),
                    positions.ageInSeconds(table, now),
                    positions.lag().get(table));
        }

        private static <T> Map<String, Long> sums(List<T> kinds, Function<T, LongAdder> count) {
            return kinds.stream()
                    .collect(toMap(String::valueOf, kind -> count.apply(kind).sum()));
        }
    }
}
