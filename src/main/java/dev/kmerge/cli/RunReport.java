package dev.kmerge.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Side;
import dev.kmerge.streams.run.JobRun;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Tells how a run is going, and what it came to. */
final class RunReport {
    private static final Duration PROGRESS_PERIOD = Duration.ofSeconds(2);

    private final JobRun run;
    private final PrintWriter err;
    private final Stopwatch running = Stopwatch.createStarted();
    private final Stopwatch silent = Stopwatch.createStarted();
    private boolean wasReady;

    RunReport(JobRun run, PrintWriter err) {
        this.run = run;
        this.err = err;
    }

    void progress(boolean isBounded) {
        if (!wasReady && run.isReady()) {
            wasReady = true;
            silent.reset().start();
            err.println("The tables are loaded; joining '"
                    + run.plan().job().stream().topic() + "' into '"
                    + run.plan().job().output().topic() + "'.");
        } else if (wasReady && isBounded && silent.elapsed().compareTo(PROGRESS_PERIOD) > 0) {
            silent.reset().start();
            long done = run.metrics().readings().sum();
            err.printf(
                    Locale.ROOT, "%3d%%  %,d readings%n", Math.min(100, 100 * done / Math.max(1, run.backlog())), done);
        }
    }

    void summarize() {
        JobMetrics metrics = run.metrics();
        err.printf(
                Locale.ROOT,
                "%,d readings in %.1f s%n",
                metrics.readings().sum(),
                running.elapsed().toMillis() / 1000.0);
        long letters = 0;
        for (Map.Entry<String, JobMetrics.Counts> join : metrics.byJoin().entrySet()) {
            JobMetrics.Counts counts = join.getValue();
            String rows = counted(List.of(Side.BOTH, Side.LEFT_ONLY, Side.RIGHT_ONLY), counts::rows);
            String misses = counted(List.of(Reason.values()), counts::misses);
            letters += Arrays.stream(Reason.values())
                    .mapToLong(reason -> counts.misses(reason).sum())
                    .sum();
            if (!join.getKey().isEmpty()) {
                err.println("  " + join.getKey() + ": " + (rows.isEmpty() ? "no rows" : rows)
                        + (misses.isEmpty() ? "" : "; unmatched: " + misses));
            } else if (!misses.isEmpty()) {
                err.println("  before any join: " + misses);
            }
        }
        if (letters > 0) {
            err.printf(
                    Locale.ROOT,
                    "%,d dead %s in '%s'; `kmerge unmatched` lists the keys, and why.%n",
                    letters,
                    letters == 1 ? "letter is" : "letters are",
                    run.plan().job().unmatched().topic());
        }
    }

    private static <T> String counted(List<T> kinds, Function<T, LongAdder> count) {
        return kinds.stream()
                .filter(kind -> count.apply(kind).sum() > 0)
                .map(kind ->
                        String.format(Locale.ROOT, "%,d %s", count.apply(kind).sum(), kind))
                .collect(joining(", "));
    }
}
