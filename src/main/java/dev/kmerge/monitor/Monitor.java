package dev.kmerge.monitor;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.problem.Misuse;
import dev.kmerge.streams.run.JobRun;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HTTP server of one copy. It listens before the job starts, so that a taken port stops nothing half-way. */
public final class Monitor implements AutoCloseable {
    private final Site site;
    private volatile @Nullable JobRun run;
    private volatile @Nullable JobView view;
    private volatile boolean offersTryAJoin;

    public Monitor(InetSocketAddress address) {
        site = new Site(address);
        site.get("/health/live", request -> health(run == null || run.isLive()));
        site.get("/health/ready", request -> health(run != null && run.isReady()));
        site.get("/metrics", request -> onceStarted(JobView::metrics));
        site.get("/status", request -> onceStarted(job -> Reply.json(job.status(spanOf(request), offersTryAJoin))));
        site.get("/unmatched", request -> onceStarted(job -> Reply.json(job.unmatched())));
        site.files(Assets.MONITOR);
        site.start();
    }

    /**
     * Serves this run from now on.
     *
     * @param topologyFile as the replay commands on the page are to name it
     */
    public void show(JobRun started, Cluster cluster, Formats formats, String topologyFile) {
        view = new JobView(started, cluster, formats, topologyFile);
        run = started;
    }

    /** Adds the page that joins two uploaded files. */
    public void offerTryAJoin() {
        TryAJoin trial = new TryAJoin();
        site.files(Assets.TRY_A_JOIN);
        site.post("/try/columns", trial::columns);
        site.post("/try/join", trial::join);
        offersTryAJoin = true;
    }

    public String url() {
        return site.url();
    }

    private static Reply health(boolean isUp) {
        return isUp ? Reply.text(200, "up") : Reply.text(503, "down");
    }

    private Reply onceStarted(Function<JobView, Reply> answer) {
        JobView job = view;
        return job == null ? Reply.text(503, "The job is starting.") : answer.apply(job);
    }

    private static Duration spanOf(HttpExchange request) {
        String query = requireNonNullElse(request.getRequestURI().getQuery(), "seconds=60");
        if (!query.matches("seconds=\\d{1,4}")) {
            throw new Misuse("This page takes one parameter, such as seconds=600.");
        }
        return Duration.ofSeconds(Long.parseLong(query.substring(query.indexOf('=') + 1)));
    }

    @Override
    public void close() {
        site.close();
        JobView job = view;
        if (job != null) {
            job.close();
        }
    }
}
