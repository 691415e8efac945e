package dev.kmerge.streams;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Progress;
import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Follows the progress of all copies, off the stream threads. A broker that is away is waited for. */
final class Watch implements AutoCloseable {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    private static final Duration MILESTONE_PAUSE = Duration.ofMillis(300);

    private static final long QUIET_MILESTONE_AGE_MS = 800;

    private final Progress progress;
    private final JobTopics topics;
    private final Consumer<RuntimeException> fail;
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("kmerge-watch-%d")
            .build());
    private final Executor oneAtATime = MoreExecutors.newSequentialExecutor(threads);
    private @Nullable CompletableFuture<Milestone> next;
    private Map<TopicPartition, Long> tableEnds = Map.of();
    private volatile Milestone newest = new Milestone(Long.MIN_VALUE, Map.of());

    Watch(Progress progress, JobTopics topics, Consumer<RuntimeException> fail) {
        this.progress = progress;
        this.topics = topics;
        this.fail = fail;
    }

    /** A milestone that is no older than this call. Tasks that start together share one. */
    synchronized CompletableFuture<Milestone> nextMilestone() {
        if (next != null) {
            return next;
        }
        CompletableFuture<Milestone> milestone = new CompletableFuture<>();
        next = milestone;
        start(oneAtATime, () -> {
            synchronized (this) {
                next = null;
            }
            long time = System.currentTimeMillis();
            Map<TopicPartition, Long> ends = retry(() -> progress.ends(topics.tables(), IsolationLevel.READ_COMMITTED));
            newest = new Milestone(time, ends.equals(tableEnds) ? newest.indexEnds() : indexEndsAfter(ends));
            tableEnds = ends;
            milestone.complete(newest);
        });
        return milestone;
    }

    private Map<TopicPartition, Long> indexEndsAfter(Map<TopicPartition, Long> ends) {
        drain(ends);
        drain(topics.changes());
        return endsOf(topics.indexes());
    }

    boolean hasMilestone() {
        return newest.time() > Long.MIN_VALUE;
    }

    Milestone newestMilestone() {
        return newest;
    }

    /** Keeps the newest milestone recent; less so while no reading needs it, but within what a {@link Gate} allows. */
    void followTables(BooleanSupplier isNeeded) {
        every(MILESTONE_PAUSE, () -> {
            if (isNeeded.getAsBoolean() || newest.time() < System.currentTimeMillis() - QUIET_MILESTONE_AGE_MS) {
                nextMilestone().join();
            }
        });
    }

    /** Returns once the group has committed all that an internal topic holds now. */
    void drain(String internal) {
        drain(endsOf(List.of(internal)));
    }

    void drain(Map<TopicPartition, Long> targets) {
        until(() -> progress.behind(targets) == 0);
    }

    /** Offsets can show as committed before the records of the same transaction do, so open transactions count too. */
    private Map<TopicPartition, Long> endsOf(List<String> internal) {
        return retry(() -> progress.ends(internal, IsolationLevel.READ_UNCOMMITTED));
    }

    void until(BooleanSupplier condition) {
        for (Duration pause = SHORTEST_PAUSE; !retry(condition::getAsBoolean); ) {
            sleep(pause);
            pause = Comparators.min(pause.plus(SHORTEST_PAUSE), LONGEST_PAUSE);
        }
    }

    void start(Runnable work) {
        start(threads, work);
    }

    void every(Duration period, Runnable chore) {
        start(() -> {
            while (true) {
                sleep(period);
                retry(() -> {
                    chore.run();
                    return true;
                });
            }
        });
    }

    private void start(Executor executor, Runnable work) {
        try {
            executor.execute(() -> {
                try {
                    work.run();
                } catch (RuntimeException e) {
                    if (!threads.isShutdown()) {
                        fail.accept(e);
                    }
                }
            });
        } catch (RejectedExecutionException closed) {
            // The run is ending, and needs no answer.
        }
    }

    private <T> T retry(Supplier<T> question) {
        while (true) {
            try {
                return question.get();
            } catch (Failure e) {
                if (!(e.getCause() instanceof RetriableException)) {
                    throw e;
                }
                sleep(LONGEST_PAUSE);
            }
        }
    }

    private static void sleep(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException closed) {
            throw new CancellationException();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
