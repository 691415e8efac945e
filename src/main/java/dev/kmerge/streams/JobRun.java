package dev.kmerge.streams;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Progress;
import dev.kmerge.admin.Transactions;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.Tally;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running copy of a job. */
public final class JobRun implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
    private static final Duration CLOSING_TIME = Duration.ofSeconds(20);

    private final Plan plan;
    private final Formats formats;
    private final Cluster cluster;
    private final JobTopics topics;
    private final Deployment deployment;
    private final Progress progress;
    private final Tally tally;
    private final Watch watch;
    private final ClusterHost host;
    private final Clients clients;
    private final StateFolder folder;
    private final KafkaStreams streams;
    private final Map<TopicPartition, Long> streamEnds;
    private final long backlog;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean wasReady;
    private volatile long stateChangedAt;

    private JobRun(Plan plan, Formats formats, Cluster cluster, Path stateDir, boolean untilEnd) {
        this.plan = plan;
        this.formats = formats;
        this.cluster = cluster;
        topics = new JobTopics(plan.job());
        deployment = Deployment.prepare(cluster, plan, formats.shapes());
        progress = new Progress(cluster, plan.job());
        streamEnds = progress.ends(List.of(plan.job().stream().topic()), IsolationLevel.READ_COMMITTED);
        backlog = progress.behind(streamEnds);
        tally = new Tally(plan.job());
        watch = new Watch(progress, topics, ended::completeExceptionally);
        host = new ClusterHost(plan, streamEnds, untilEnd, watch, StreamsSettings.commitDelay(cluster.properties()));
        clients = new Clients(topics, host);
        RocksLibrary.load();
        folder = StateFolder.claim(stateDir, plan.job().name(), deployment.generation());
        try {
            streams = new KafkaStreams(
                    JobTopology.build(plan, formats, deployment.limits(), tally, host),
                    StreamsSettings.of(plan.job(), deployment.limits(), folder.path(), cluster.properties()),
                    clients);
        } catch (KafkaException | Failure e) {
            folder.close();
            throw cluster.explain(e);
        }
    }

    /**
     * Checks and creates what the job needs, and starts it.
     *
     * @param untilEnd whether it ends where the stream ends now
     */
    public static JobRun start(Plan plan, Formats formats, Cluster cluster, Path stateDir, boolean untilEnd) {
        JobRun run = new JobRun(plan, formats, cluster, stateDir, untilEnd);
        run.start();
        return run;
    }

    private void start() {
        formats.waitOutOutages();
        streams.setUncaughtExceptionHandler(this::onThreadDeath);
        streams.setStateListener((state, before) -> {
            stateChangedAt = System.currentTimeMillis();
            if (state == KafkaStreams.State.ERROR) {
                ended.completeExceptionally(new Failure("Kafka Streams has stopped; run with --verbose to see why."));
            }
        });
        watch.start(streams::start); // it returns only once the broadcast tables are restored
        watch.every(Duration.ofSeconds(5), deployment::verify);
        watch.every(Duration.ofSeconds(30), () -> progress.purge(List.of(topics.changes(), topics.shuffle())));
        abortAbandonedTransactions();
        if (host.isBounded()) {
            watch.start(() -> watch.nextMilestone().join());
            watch.start(this::runToEnd);
            return;
        }
        AtomicLong seen = new AtomicLong();
        watch.followTables(() -> {
            long readings = tally.readings().sum();
            return seen.getAndSet(readings) != readings || tally.waiting().sum() > 0;
        });
        if (plan.job().joins().stream().anyMatch(join -> join.how().keepsRight())) {
            followCatchingUp();
        }
    }

    /** Whether a new thread can go on from the last commit: the broker was away, or has given up the transaction. */
    static boolean isPassing(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof RetriableException
                        || cause instanceof InvalidTxnStateException
                        || cause instanceof TransactionAbortableException
                        || cause instanceof ApplicationRecoverableException);
    }

    private StreamThreadExceptionResponse onThreadDeath(Throwable failure) {
        if (!ended.isDone() && isPassing(failure)) {
            LOG.warn(
                    "Kafka did not answer in time; trying again. ({})",
                    Throwables.getRootCause(failure).getMessage());
            return StreamThreadExceptionResponse.REPLACE_THREAD;
        }
        ended.completeExceptionally(failure);
        return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
    }

    /** A copy's death brings a rebalance, so only around one is there anything to look for. */
    private void abortAbandonedTransactions() {
        Transactions transactions = new Transactions(cluster, plan.job().name());
        watch.every(Duration.ofMillis(500), () -> {
            if (streams.state() != KafkaStreams.State.RUNNING
                    || System.currentTimeMillis() - stateChangedAt < transactions.timeoutMs()) {
                transactions.abortTimedOut();
            }
        });
    }

    /** The job is caught up while it has read all that was there a moment ago. */
    private void followCatchingUp() {
        List<String> readings = List.of(plan.job().stream().topic(), topics.shuffle());
        watch.every(Duration.ofMillis(500), () -> {
            long time = System.currentTimeMillis();
            watch.drain(progress.ends(readings, IsolationLevel.READ_COMMITTED));
            host.haveRead(time);
        });
    }

    /** Drains the job stage by stage, since each may hand readings to the next through the shuffle topic. */
    private void runToEnd() {
        watch.drain(streamEnds);
        commitOnce(Gate::isSettled);
        plan.joins().forEach(join -> watch.drain(topics.shuffle()));
        // Readings that were put off for lack of time pass through the same steps again.
        for (int join = 1; join < plan.joins().size(); join++) {
            commitOnce(Gate::isSettled);
            watch.drain(topics.shuffle());
        }
        commitOnce(Gate::isSettled);
        host.finish();
        commitOnce(Gate::isFinished);
        ended.complete(null);
    }

    /** Returns once every task here has come to this state, and has committed what brought it there. */
    private void commitOnce(Predicate<Gate> state) {
        Set<Gate> gates;
        do {
            watch.until(() -> streams.state() == KafkaStreams.State.RUNNING
                    && host.gates().stream().allMatch(state));
            gates = host.gates();
            CompletableFuture<Void> committed = clients.committed();
            watch.until(committed::isDone);
        } while (streams.state() != KafkaStreams.State.RUNNING
                || !gates.equals(host.gates())
                || !gates.stream().allMatch(state));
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
            Failure failure = cluster.explain(requireNonNullElse(e.getCause(), e));
            if (!Throwables.getCausalChain(e).contains(failure)) {
                deployment.verify(); // a changed topic is the clearer cause, where there is one
            }
            throw failure;
        }
    }

    public Plan plan() {
        return plan;
    }

    public Tally tally() {
        return tally;
    }

    /** About how many readings were there to join at the start. */
    public long backlog() {
        return backlog;
    }

    /** For its metrics and its stores. */
    public KafkaStreams streams() {
        return streams;
    }

    public boolean isLive() {
        return !ended.isCompletedExceptionally() && !streams.state().hasStartedOrFinishedShuttingDown();
    }

    /** Whether the tables of this copy's tasks are loaded. A rebalance alone does not make it unready. */
    public boolean isReady() {
        boolean isRunning = wasReady || streams.state() == KafkaStreams.State.RUNNING;
        // Tasks that are starting over have no gates, so the gates alone would not tell.
        wasReady = isLive()
                && isRunning
                && watch.hasMilestone()
                && host.gates().stream().allMatch(Gate::isOpen);
        return wasReady;
    }

    /** Commits, and leaves the group so that other copies take over at once. */
    @Override
    public void close() {
        ended.cancel(false);
        watch.close();
        formats.close(); // or a thread that waits for the registry would never stop
        streams.close(CloseOptions.timeout(CLOSING_TIME)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        folder.close();
    }
}
