package dev.kmerge.streams;

import dev.kmerge.join.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps one task from its readings until its tables are loaded, and again while they stand still, as they do when the
 * copy that reads a table has died. The task's processor and its thread's consumer work it; other threads only look.
 */
public final class Gate {
    private static final long LONGEST_STANDSTILL_MS = 2000;

    private final Supplier<Milestone> milestones;
    private final Map<String, Long> unapplied = new HashMap<>();
    private CompletableFuture<Milestone> next;
    private long tablesAsOf = Long.MIN_VALUE;
    private long reachedAt;
    private boolean isStalled;
    private boolean isBehind;
    private volatile boolean isOpen;
    private volatile boolean isSettled;
    private volatile boolean isFinished;
    private volatile boolean isClosed;

    /** A gate that opens at the {@code first} milestone, and then follows the newest of {@code milestones}. */
    Gate(CompletableFuture<Milestone> first, Supplier<Milestone> milestones) {
        this.milestones = milestones;
        next = first;
    }

    static Gate opened() {
        Gate gate = new Gate(CompletableFuture.completedFuture(Milestone.LAST), () -> Milestone.LAST);
        gate.advance(0, (index, end) -> true);
        return gate;
    }

    /** The consumer has handed Kafka Streams the task's share of an index up to this offset. */
    void delivered(String index, long offset) {
        unapplied.put(index, offset);
    }

    void applied(String index, long offset) {
        if (!unapplied.isEmpty() && unapplied.getOrDefault(index, Long.MAX_VALUE) <= offset) {
            unapplied.remove(index);
        }
    }

    /** Passes the next milestone if all its ends pass {@code isReached}, and nothing that was read is still to be applied. */
    void advance(long now, BiPredicate<TopicPartition, Long> isReached) {
        if (isOpen && next.join().time() <= tablesAsOf) {
            next = CompletableFuture.completedFuture(milestones.get());
        }
        if (next.isDone()
                && next.join().time() > tablesAsOf
                && unapplied.isEmpty()
                && next.join().indexEnds().entrySet().stream()
                        .allMatch(end -> isReached.test(end.getKey(), end.getValue()))) {
            tablesAsOf = next.join().time();
            reachedAt = now;
            isOpen = true;
        }
        isStalled = now - reachedAt > LONGEST_STANDSTILL_MS && tablesAsOf != Milestone.LAST.time();
    }

    /** The task has every table record that was written before this time. */
    long tablesAsOf() {
        return tablesAsOf;
    }

    boolean isOpen() {
        return isOpen;
    }

    boolean admitsReadings() {
        return isOpen && !isStalled && !isBehind && !isClosed;
    }

    /** Notes how a turn has left the task. */
    void report(Pipeline pipeline, boolean wasFinishing) {
        isBehind = pipeline.isBehind();
        isSettled = pipeline.waiting() == 0;
        isFinished = wasFinishing && isSettled && !pipeline.hasSilentRows();
    }

    /** Whether the task has had a turn, and holds no reading. */
    boolean isSettled() {
        return isSettled;
    }

    /** Whether the task has done the last of a bounded run's work. */
    boolean isFinished() {
        return isFinished;
    }

    void close() {
        isClosed = true;
    }

    boolean isClosed() {
        return isClosed;
    }
}
