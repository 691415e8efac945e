package dev.kmerge.streams.run;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import dev.kmerge.admin.Deployment;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.gate.ProgressTracker;
import dev.kmerge.streams.state.StateFolder;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A copy's Kafka Streams. It replaces threads that can go on, and starts over where its local state is outdated. */
final class StreamsClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsClient.class);
    private static final Duration CLOSING_TIME = Duration.ofSeconds(20);
    /** Nobody waits for a restart, so a thread may take as long to stop as its slowest call to Kafka. */
    private static final Duration LONGEST_RESTART = Duration.ofMinutes(5);
    /** How long a job tries again after a broker has begun to refuse its records. */
    private static final Duration REFUSALS_PASS_WITHIN = Duration.ofMinutes(1);

    private final Supplier<KafkaStreams> make;
    private final StateFolder folder;
    private final Deployment deployment;
    private final ProgressTracker tracker;
    private final CompletableFuture<Void> ended;
    private final AtomicBoolean isRestarting = new AtomicBoolean();
    private final Object refusals = new Object();
    private volatile KafkaStreams streams;
    private volatile long stateChangedAt;
    private Instant firstRefusal = Instant.EPOCH;
    private Instant lastRefusal = Instant.EPOCH;

    /** @param ended fails when Kafka Streams does */
    StreamsClient(
            Supplier<KafkaStreams> make,
            StateFolder folder,
            Deployment deployment,
            ProgressTracker tracker,
            CompletableFuture<Void> ended) {
        this.make = make;
        this.folder = folder;
        this.deployment = deployment;
        this.tracker = tracker;
        this.ended = ended;
        streams = create();
    }

    private KafkaStreams create() {
        folder.dropOutdated();
        KafkaStreams made = make.get();
        made.setUncaughtExceptionHandler(this::onThreadDeath);
        made.setStateListener((state, _) -> {
            stateChangedAt = System.currentTimeMillis();
            if (state == KafkaStreams.State.ERROR && !isRestarting.get()) {
                ended.completeExceptionally(new Failure("Kafka Streams has stopped; run with --verbose to see why."));
            }
        });
        return made;
    }

    void start() {
        tracker.start(streams::start); // it returns only once the broadcast tables are restored
    }

    /** To be called while Kafka is known to answer. */
    void markStateInStep() {
        if (isRunning()) {
            try {
                folder.markInStep(streams.metadataForLocalThreads().stream()
                        .flatMap(thread -> Sets.union(thread.activeTasks(), thread.standbyTasks()).stream())
                        .map(TaskMetadata::taskId)
                        .toList());
            } catch (StateFolder.Outdated _) {
                restart();
            }
        }
    }

    private void restart() {
        if (isRestarting.compareAndSet(false, true)) {
            LOG.warn("Some local state is older than the tombstones of its topics; dropping it, and restoring.");
            tracker.start(() -> {
                synchronized (this) {
                    Instant deadline = Instant.now().plus(LONGEST_RESTART);
                    while (!stop() && !ended.isDone()) {
                        if (Instant.now().isAfter(deadline)) {
                            throw new Failure(
                                    "This copy's local state is outdated, and Kafka Streams does not stop; start the copy again.");
                        }
                    }
                    if (ended.isDone()) {
                        return;
                    }
                    streams = create();
                    isRestarting.set(false);
                }
                start();
            });
        }
    }

    private StreamThreadExceptionResponse onThreadDeath(Throwable failure) {
        String said = Throwables.getRootCause(failure).getMessage();
        if (isRestarting.get() || Throwables.getRootCause(failure) instanceof StateFolder.Outdated) {
            restart();
        } else if (!ended.isDone() && isPassing(failure)) {
            LOG.warn("Kafka did not answer in time; trying again. ({})", said);
            return StreamThreadExceptionResponse.REPLACE_THREAD;
        } else if (!ended.isDone() && isRefusal(failure) && isNewRefusal()) {
            // Under the topics' present settings, the record becomes a dead letter before it is sent.
            LOG.warn("Kafka refused a record; trying again under the topics' present settings. ({})", said);
            tracker.start(() -> tracker.until(() -> {
                deployment.refreshLimits();
                return true;
            }));
            return StreamThreadExceptionResponse.REPLACE_THREAD;
        } else {
            ended.completeExceptionally(failure);
        }
        return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
    }

    /** Whether a new thread can go on from the last commit: the broker was away, or has given up the transaction. */
    static boolean isPassing(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof RetriableException
                        || cause instanceof InvalidTxnStateException
                        || cause instanceof TransactionAbortableException
                        || cause instanceof ApplicationRecoverableException
                        || cause instanceof RebalanceInProgressException
                        || cause instanceof CommitFailedException);
    }

    /** The other records in the batch of a refused one fail with a plain {@link KafkaException}. */
    private static boolean isRefusal(Throwable failure) {
        Throwable root = Throwables.getRootCause(failure);
        return root instanceof InvalidRecordException
                || root instanceof InvalidTimestampException
                || root instanceof RecordTooLargeException
                || root.getClass() == KafkaException.class;
    }

    private boolean isNewRefusal() {
        synchronized (refusals) {
            Instant now = Instant.now();
            if (lastRefusal.plus(REFUSALS_PASS_WITHIN).isBefore(now)) {
                firstRefusal = now;
            }
            lastRefusal = now;
            return firstRefusal.plus(REFUSALS_PASS_WITHIN).isAfter(now);
        }
    }

    KafkaStreams streams() {
        return streams;
    }

    boolean isRunning() {
        return !isRestarting.get() && streams.state() == KafkaStreams.State.RUNNING;
    }

    /** Whether it has been running, with no rebalance, for at least this long. */
    boolean hasRunFor(long millis) {
        return isRunning() && System.currentTimeMillis() - stateChangedAt >= millis;
    }

    private boolean stop() {
        return streams.close(CloseOptions.timeout(CLOSING_TIME)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    /** Commits, and leaves the group so that other copies take over at once. */
    @Override
    public synchronized void close() {
        stop();
    }
}
