package dev.kmerge.monitor;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.spec.Job;
import dev.kmerge.streams.run.JobRun;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Answers for a job that has started. Until someone asks, it does nothing but note the counts once a second. */
final class JobView implements AutoCloseable {
    private static final long POSITIONS_REST_MS = 2000;
    /** Older positions would hide a lag that has grown since. */
    private static final long POSITIONS_LAST_MS = 10_000;
    /** The last answer is too old by the next scrape, so each waits for its own, for half of Prometheus' usual timeout. */
    private static final Duration SCRAPE_WAIT = Duration.ofSeconds(5);

    private final JobRun run;
    private final Job job;
    private final long startedAt = System.currentTimeMillis();
    private final History history;
    private final Latest<Positions> positions;
    private final UnmatchedList unmatched;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(
            4,
            new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("kmerge-monitor-%d")
                    .build());
    private @Nullable Meters meters;

    @SuppressWarnings("FutureReturnValueIgnored")
    JobView(JobRun run, Cluster cluster, Formats formats, String topologyFile) {
        this.run = run;
        job = run.plan().job();
        history = new History(job, run.metrics());
        positions = new Latest<>(
                () -> Positions.read(cluster, job), () -> POSITIONS_REST_MS, System::currentTimeMillis, threads);
        unmatched = new UnmatchedList(run.plan(), formats, cluster, topologyFile, threads);
        threads.scheduleAtFixedRate(
                () -> history.record(System.currentTimeMillis()), 0, History.STEP.toMillis(), TimeUnit.MILLISECONDS);
        threads.scheduleWithFixedDelay(unmatched::releaseIfUnwatched, 1, 1, TimeUnit.MINUTES);
    }

    Reply metrics() {
        return meters().scrape(current(positions.get(SCRAPE_WAIT)));
    }

    private synchronized Meters meters() {
        if (meters != null && !meters.isOf(run.streams())) {
            meters.close();
            meters = null;
        }
        if (meters == null) {
            meters = new Meters(run);
        }
        return meters;
    }

    Status status(Duration span, boolean offersTryAJoin) {
        Latest.Answer<Positions> answer = positions.get(Latest.GLANCE);
        Positions known = current(answer);
        long now = System.currentTimeMillis();
        boolean isSilent = known.lag().isEmpty() && now - Math.max(answer.time(), startedAt) > POSITIONS_LAST_MS;
        return new Status(
                job.name(),
                job.stream().topic(),
                job.output().topic(),
                run.isReady() ? "joining" : run.isLive() ? "loading" : "stopped",
                isSilent
                        ? requireNonNullElse(answer.problem(), "Kafka is slow to answer, or away.")
                        : answer.problem() != null ? answer.problem() : run.obstacle(),
                now,
                startedAt,
                run.metrics().readings().sum(),
                run.metrics().waiting().sum(),
                known.lag().get(job.stream().topic()),
                run.plan().joins().stream()
                        .map(join -> Status.OfJoin.of(join, run.metrics(), known, now))
                        .toList(),
                history.over(span),
                offersTryAJoin);
    }

    private static Positions current(Latest.Answer<Positions> answer) {
        Positions last = answer.value();
        return last != null && System.currentTimeMillis() - answer.time() < POSITIONS_LAST_MS
                ? last
                : Positions.UNKNOWN;
    }

    UnmatchedList.Listing unmatched() {
        return unmatched.list();
    }

    @Override
    public synchronized void close() {
        threads.shutdownNow();
        unmatched.close();
        if (meters != null) {
            meters.close();
        }
    }
}
