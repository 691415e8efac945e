package dev.kmerge.streams.run;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.HangingTransactions;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.admin.Transactions;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import dev.kmerge.streams.client.ClientSupplier;
import dev.kmerge.streams.client.ClusterHost;
import dev.kmerge.streams.client.OffsetRecovery;
import dev.kmerge.streams.client.TransactionGuard;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.ProgressTracker;
import dev.kmerge.streams.gate.TableResync;
import dev.kmerge.streams.state.RocksLibrary;
import dev.kmerge.streams.state.StateFolder;
import dev.kmerge.streams.topology.JobTopology;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running copy of a job. */
public final class JobRun implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);

    /**
     * How a copy runs.
     *
     * @param untilEnd whether it ends where the stream ends now
     * @param acceptsTableGaps whether it goes on where table records were deleted before the job read them
     */
    public record Options(Path stateDir, boolean untilEnd, boolean acceptsTableGaps) {
        public static Options continuous(Path stateDir) {
            return new Options(stateDir, false, false);
        }
    }

    private final Plan plan;
    private final Formats formats;
    private final Cluster cluster;
    private final JobTopics topics;
    private final Deployment deployment;
    private final GroupOffsets groupOffsets;
    private final JobMetrics metrics;
    private final ProgressTracker tracker;
    private final ClusterHost host;
    private final ClientSupplier clients;
    private final StateFolder folder;
    private final StreamsClient client;
    private final HangingTransactions hanging;
    private final Map<TopicPartition, Long> streamEnds;
    private final long backlog;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean wasReady;
    private volatile boolean isClosed;
    private volatile boolean wasPurgeRefused;

    private JobRun(Plan plan, Formats formats, Cluster cluster, Options options) {
        this.plan = plan;
        this.formats = formats;
        this.cluster = cluster;
        Job job = plan.job();
        Map<String, String> properties = cluster.properties();
        StreamsSettings.check(job, properties);
        topics = new JobTopics(job);
        deployment = new Deployment(cluster, plan, formats);
        deployment.activate();
        groupOffsets = new GroupOffsets(cluster, job);
        hanging = new HangingTransactions(cluster, topics);
        streamEnds = cluster.topics().ends(List.of(job.stream().topic()), IsolationLevel.READ_COMMITTED);
        backlog = groupOffsets.behind(streamEnds);
        metrics = new JobMetrics(job);
        tracker = new ProgressTracker(
                cluster, topics, new TableResync(plan, formats, cluster, deployment), ended::completeExceptionally);
        RocksLibrary.load();
        folder = StateFolder.claim(
                options.stateDir(),
                job.name(),
                deployment.generation(),
                () -> deployment.limits().tombstoneRetentionMs());
        host = new ClusterHost(
                plan, streamEnds, options.untilEnd(), tracker, StreamsSettings.commitDelay(properties), folder);
        clients = new ClientSupplier(
                topics,
                host,
                new OffsetRecovery(topics, deployment, groupOffsets, options.acceptsTableGaps()),
                id -> new TransactionGuard(topics, deployment, hanging, id));
        try {
            client = new StreamsClient(this::newStreams, folder, deployment, tracker, ended);
        } catch (KafkaException | Failure e) {
            folder.close();
            throw explain(e);
        }
    }

    private KafkaStreams newStreams() {
        host.forgetBroadcasts();
        Limits limits = deployment.limits();
        int largestRequest = StreamsSettings.largestRequest(limits, cluster.properties());
        return new KafkaStreams(
                JobTopology.build(plan, formats, () -> deployment.limits().cappedAt(largestRequest), metrics, host),
                StreamsSettings.of(plan.job(), limits, folder.path(), cluster.properties()),
                clients);
    }

    /** Checks and creates what the job needs, and starts it. */
    public static JobRun start(Plan plan, Formats formats, Cluster cluster, Options options) {
        JobRun run = new JobRun(plan, formats, cluster, options);
        run.start();
        return run;
    }

    private void start() {
        formats.waitOutOutages();
        client.start();
        tracker.every(StateFolder.MARK_PERIOD, () -> {
            deployment.verifySources();
            client.markStateInStep();
        });
        tracker.every(Duration.ofSeconds(15), () -> {
            hanging.end();
            deployment.refreshLimits();
        });
        tracker.every(Duration.ofSeconds(30), this::purge);
        abortAbandonedTransactions();
        if (host.isBounded()) {
            tracker.start(() -> tracker.nextWatermark().join());
            tracker.start(() -> {
                new BoundedRun(topics, tracker, host, clients, client).run(streamEnds);
                ended.complete(null);
            });
            return;
        }
        AtomicLong seen = new AtomicLong();
        tracker.followTables(() -> {
            long readings = metrics.readings().sum();
            return seen.getAndSet(readings) != readings || metrics.waiting().sum() > 0;
        });
        if (plan.job().joins().stream().anyMatch(join -> join.how().keepsRight())) {
            followCatchingUp();
        }
    }

    /** The queues only take more room for it, so a refusal is no reason to stop. */
    private void purge() {
        try {
            groupOffsets.purge();
        } catch (Failure e) {
            if (!wasPurgeRefused
                    && !(e.getCause() instanceof RetriableException)
                    && !Thread.currentThread().isInterrupted()) {
                wasPurgeRefused = true;
                LOG.warn(
                        "{} will grow, as what was read cannot be deleted. {}",
                        String.join(" and ", topics.queues()),
                        e.getMessage());
            }
        }
    }

    /** A copy's death brings a rebalance, so only around one is there anything to look for. */
    private void abortAbandonedTransactions() {
        Transactions transactions = new Transactions(cluster, plan.job().name());
        tracker.every(Duration.ofMillis(500), () -> {
            if (!client.hasRunFor(transactions.timeoutMs())) {
                transactions.abortTimedOut();
            }
        });
    }

    /** The job is caught up while it has read all that was there a moment ago. */
    private void followCatchingUp() {
        List<String> readings = List.of(plan.job().stream().topic(), topics.repartitionTopic());
        tracker.every(Duration.ofMillis(500), () -> {
            long time = System.currentTimeMillis();
            tracker.drain(cluster.topics().ends(readings, IsolationLevel.READ_COMMITTED));
            host.haveRead(time);
        });
    }

    /**
     * Waits at most this long, and returns whether a bounded run has reached its end.
     *
     * @throws Failure where the run has failed
     */
    public boolean await(Duration longest) {
        try {
            ended.get(longest.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException e) {
            Failure failure = explain(requireNonNullElse(e.getCause(), e));
            if (!Throwables.getCausalChain(e).contains(failure)) {
                deployment.verifySources(); // a changed topic is the clearer cause, where there is one
            }
            throw failure;
        }
    }

    private Failure explain(Throwable thrown) {
        return folder.blame(thrown).orElseGet(() -> cluster.explain(thrown));
    }

    /** What outside the job keeps its tables from being up to date; null where nothing does. */
    public @Nullable String obstacle() {
        return tracker.obstacle();
    }

    public Plan plan() {
        return plan;
    }

    public JobMetrics metrics() {
        return metrics;
    }

    /** About how many readings were there to join at the start. */
    public long backlog() {
        return backlog;
    }

    /** For its metrics and its stores. */
    public KafkaStreams streams() {
        return client.streams();
    }

    public boolean isLive() {
        return !ended.isCompletedExceptionally() && !isClosed;
    }

    /** Whether the tables of this copy's tasks are loaded. A rebalance alone does not make it unready. */
    public boolean isReady() {
        boolean isRunning = wasReady || client.isRunning();
        // Tasks that are starting over have no gates, so the gates alone would not tell.
        wasReady = isLive()
                && isRunning
                && tracker.hasWatermark()
                && host.gates().stream().allMatch(Gate::isOpen);
        return wasReady;
    }

    /** Commits, and leaves the group so that other copies take over at once. */
    @Override
    public void close() {
        isClosed = true;
        ended.cancel(false);
        tracker.close();
        formats.close(); // or a thread that waits for the registry would never stop
        client.close();
        purge();
        folder.close();
    }
}
