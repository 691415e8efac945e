package dev.kmerge.monitor;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Lists;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Side;
import dev.kmerge.spec.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The last hour of this copy's counts, so that the charts are full when the page opens. */
final class History {
    static final Duration STEP = Duration.ofSeconds(1);
    static final Duration LENGTH = Duration.ofHours(1);
    private static final int MOST_POINTS = 300;
    /** Misses come in bursts, so each point of a chart looks back over a few steps. */
    private static final int SMOOTHING = 5;
    /** The reasons that say of a reading that the table has no fit row for it. */
    private static final List<Reason> MISSES =
            List.of(Reason.NO_MATCH, Reason.NULL_KEY, Reason.DUPLICATE_KEY, Reason.TOO_LATE);

    /**
     * Rates at one time.
     *
     * @param readings a second
     * @param letters dead letters a second
     * @param matchRates for each join, the share of the readings it settled that found a partner; null where it settled none
     */
    record Point(long time, double readings, double letters, List<@Nullable Double> matchRates) {}

    private record Sample(long time, long readings, long letters, long[] matched, long[] missed) {
        Point since(Sample earlier) {
            double seconds = Math.max(1, time - earlier.time) / 1000.0;
            List<@Nullable Double> rates = new ArrayList<>();
            for (int join = 0; join < matched.length; join++) {
                double hits = Math.max(0, matched[join] - earlier.matched[join]);
                double settled = hits + missed[join] - earlier.missed[join];
                rates.add(settled == 0 ? null : hits / settled);
            }
            return new Point(
                    time, (readings - earlier.readings) / seconds, (letters - earlier.letters) / seconds, rates);
        }
    }

    private final JobMetrics metrics;
    private final List<JobMetrics.Counts> joins;
    private final Queue<Sample> samples = EvictingQueue.create((int) LENGTH.dividedBy(STEP) + 1);

    History(Job job, JobMetrics metrics) {
        this.metrics = metrics;
        joins = job.joins().stream().map(join -> metrics.of(join.name())).toList();
    }

    synchronized void record(long now) {
        samples.add(new Sample(
                now,
                metrics.readings().sum(),
                metrics.byJoin().values().stream()
                        .mapToLong(counts -> sum(counts, List.of(Reason.values())))
                        .sum(),
                joins.stream()
                        .mapToLong(counts -> counts.rows(Side.BOTH).sum()
                                - counts.extraRows().sum())
                        .toArray(),
                joins.stream().mapToLong(counts -> sum(counts, MISSES)).toArray()));
    }

    private static long sum(JobMetrics.Counts counts, List<Reason> reasons) {
        return reasons.stream().mapToLong(reason -> counts.misses(reason).sum()).sum();
    }

    /** The points of a chart that ends now, oldest first. */
    synchronized List<Point> over(Duration span) {
        List<Sample> all = List.copyOf(samples);
        int steps = (int) span.dividedBy(STEP);
        int stride = Math.max(1, steps / MOST_POINTS);
        List<Point> points = new ArrayList<>();
        for (int i = all.size() - 1; i > 0 && i >= all.size() - steps; i -= stride) {
            points.add(all.get(i).since(all.get(Math.max(0, i - Math.max(stride, SMOOTHING)))));
        }
        return Lists.reverse(points);
    }
}
