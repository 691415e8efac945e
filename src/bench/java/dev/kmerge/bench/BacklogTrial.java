package dev.kmerge.bench;

import com.google.common.math.PairedStatsAccumulator;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** Measures how fast a contender works through a backlog once it is warm. */
final class BacklogTrial {
    private static final Duration SAMPLING = Duration.ofMillis(100);
    private static final int FEWEST_SAMPLES = 5;
    /** A contender that gets this far within the warm-up is measured from there on. */
    private static final double WARM_SHARE = 0.5;
    /** Past this share some partitions have run dry. */
    private static final double LAST_SHARE = 0.92;

    private BacklogTrial() {}

    static Map<Figure, Double> measure(Run run, Duration warmUp, Duration longest) {
        int readings = run.topics.data.readings().count();
        double firstRow = run.awaitFirstRow();
        PairedStatsAccumulator progress = new PairedStatsAccumulator();
        PairedStatsAccumulator cost = new PairedStatsAccumulator();
        // Flink has far more code to compile, and works in bursts between watermarks, so it gets twice the time.
        int stretch = run.contender == Contender.FLINK ? 2 : 1;
        double warmAt = firstRow + stretch * warmUp.toMillis() / 1e3;
        double endAt = warmAt + stretch * longest.toMillis() / 1e3;
        for (long written = run.rowsWritten();
                written < LAST_SHARE * readings && run.seconds() < endAt;
                written = run.rowsWritten()) {
            double now = run.seconds();
            if (now >= warmAt || written >= WARM_SHARE * readings) {
                // Where a job repartitions or holds readings, either end can run ahead for a while, so both count.
                long consumed = run.contender == Contender.FLINK ? written : run.readingsConsumed();
                double done = (consumed + written) / 2.0;
                progress.add(now, done);
                cost.add(now, run.cpuSeconds());
            }
            run.pause(SAMPLING);
        }
        Map<Figure, Double> figures =
                new EnumMap<>(Map.of(Figure.FIRST_ROW, firstRow, Figure.MEMORY, run.peakMegabytes()));
        if (progress.count() >= FEWEST_SAMPLES) {
            // A fitted line evens out the steps in which offsets are committed.
            double rate = progress.leastSquaresFit().slope();
            figures.put(Figure.RATE, rate);
            figures.put(Figure.CPU, cost.leastSquaresFit().slope() / rate * 1e6);
            figures.put(
                    Figure.WINDOW, progress.xStats().max() - progress.xStats().min());
        }
        return figures;
    }
}
