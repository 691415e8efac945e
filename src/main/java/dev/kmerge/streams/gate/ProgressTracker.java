package dev.kmerge.streams.gate;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.JobTopics;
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
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the progress of all copies, off the stream threads. A broker that is away is waited for. */
public final class ProgressTracker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressTracker.class);
    private static final Duration UNREMARKABLE_WAIT = Duration.ofSeconds(3);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    private static final Duration MILESTONE_PAUSE = Duration.ofMillis(300);

    private static final long QUIET_MILESTONE_AGE_MS = 800;

    private final Cluster cluster;
    private final GroupOffsets groupOffsets;
    private final TableResync resync;
    private final JobTopics topics;
    private final Consumer<RuntimeException> fail;
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("kmerge-watch-%d")
            .build());
    private final Executor oneAtATime = MoreExecutors.newSequentialExecutor(threads);
    private @Nullable CompletableFuture<TableWatermark> next;
    private Map<TopicPartition, Long> tableEnds = Map.of();
    private volatile TableWatermark newest = TableWatermark.NONE;
    private volatile @Nullable String obstacle;

    public ProgressTracker(Cluster cluster, JobTopics topics, TableResync resync, Consumer<RuntimeException> fail) {
        this.cluster = cluster;
        this.resync = resync;
        groupOffsets = new GroupOffsets(cluster, topics.job());
        this.topics = topics;
        this.fail = fail;
    }

    /** A watermark that is no older than this call. Tasks that start together share one. */
    public synchronized CompletableFuture<TableWatermark> nextWatermark() {
        if (next != null) {
            return next;
        }
        CompletableFuture<TableWatermark> watermark = new CompletableFuture<>();
        next = watermark;
        start(oneAtATime, () -> {
            synchronized (this) {
                next = null;
            }
            long time = System.currentTimeMillis();
            // Records behind an open transaction are written too, though no reader sees them yet.
            Map<TopicPartition, Long> all = endsOf(
                    Lists.asList(topics.repartitionTopic(), topics.sources().toArray(String[]::new)));
            Map<TopicPartition, Long> ends =
                    Map.copyOf(Maps.filterKeys(all, partition -> topics.tables().contains(partition.topic())));
            newest = new TableWatermark(time, ends.equals(tableEnds) ? newest.indexEnds() : indexEndsAfter(ends), all);
            tableEnds = ends;
            watermark.complete(newest);
            retry(() -> {
                resync.inStep(time, ends);
                return true;
            });
        });
        return watermark;
    }

    private Map<TopicPartition, Long> indexEndsAfter(Map<TopicPartition, Long> ends) {
        Stopwatch waited = Stopwatch.createStarted();
        until(() -> {
            if (waited.elapsed().compareTo(UNREMARKABLE_WAIT) > 0) {
                findObstacle(ends);
                waited.reset().start();
            }
            return groupOffsets.behind(ends) == 0;
        });
        obstacle = null;
        drain(topics.changes());
        if (retry(() -> resync.dropGoneRows(ends))) {
            drain(topics.changes());
        }
        return endsOf(topics.indexes());
    }

    private void findObstacle(Map<TopicPartition, Long> ends) {
        String found =
                cluster
                        .topics()
                        .offsets(ends.keySet(), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)
                        .entrySet()
                        .stream()
                        .filter(stable -> stable.getValue() < ends.getOrDefault(stable.getKey(), 0L))
                        .map(stable ->
                                "Another producer's open transaction holds partition %d of '%s' back at offset %d; new readings wait until it ends."
                                        .formatted(
                                                stable.getKey().partition(),
                                                stable.getKey().topic(),
                                                stable.getValue()))
                        .findFirst()
                        .orElse(null);
        if (found != null && !found.equals(obstacle)) {
            LOG.warn("{}", found);
        }
        obstacle = found;
    }

    /** What keeps the tables from being up to date, where it is not the job itself. */
    public @Nullable String obstacle() {
        return obstacle;
    }

    public boolean hasWatermark() {
        return newest.time() > Long.MIN_VALUE;
    }

    public TableWatermark newestWatermark() {
        return newest;
    }

    /** Keeps the newest watermark recent; less so while no reading needs it, but within what a {@link Gate} allows. */
    public void followTables(BooleanSupplier isNeeded) {
        every(MILESTONE_PAUSE, () -> {
            if (isNeeded.getAsBoolean() || newest.time() < System.currentTimeMillis() - QUIET_MILESTONE_AGE_MS) {
                nextWatermark().join();
            }
        });
    }

    /** Returns once the group has committed all that an internal topic holds now. */
    public void drain(String internal) {
        drain(endsOf(List.of(internal)));
    }

    public void drain(Map<TopicPartition, Long> targets) {
        until(() -> groupOffsets.behind(targets) == 0);
    }

    /** Offsets can show as committed before the records of the same transaction do, so open transactions count too. */
    private Map<TopicPartition, Long> endsOf(List<String> names) {
        return retry(() -> cluster.topics().ends(names, IsolationLevel.READ_UNCOMMITTED));
    }

    public void until(BooleanSupplier condition) {
        for (Duration pause = SHORTEST_PAUSE; !retry(condition::getAsBoolean); ) {
            sleep(pause);
            pause = Comparators.min(pause.plus(SHORTEST_PAUSE), LONGEST_PAUSE);
        }
    }

    public void start(Runnable work) {
        start(threads, work);
    }

    public void every(Duration period, Runnable chore) {
        start(() -> {
            for (Duration took = Duration.ZERO; ; ) {
                sleep(Comparators.max(Duration.ZERO, period.minus(took)));
                Stopwatch time = Stopwatch.createStarted();
                retry(() -> {
                    chore.run();
                    return true;
                });
                took = time.elapsed();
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
