package dev.kmerge.streams;

import dev.kmerge.join.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps one task from its readings until its tables are loaded, and from those that are newer than its tables
 * whenever the tables fall behind. The task's processor and its thread's consumer work it; other threads only look.
 */
public final class Gate {
    /** How long a table record may take to have effect. */
    private static final long TABLE_DELAY_MS = 1000;

    private final Supplier<Milestone> milestones;
    private final Map<String, Long> unapplied = new HashMap<>();
    private CompletableFuture<Milestone> next;
    private Milestone reached = Milestone.NONE;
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
        gate.advance((index, end) -> true);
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

    /** Passes each next milestone whose ends all pass {@code isReached}, unless something that was read is still to be applied. */
    void advance(BiPredicate<TopicPartition, Long> isReached) {
        while (true) {
            if (isOpen && next.join().time() <= reached.time()) {
                next = CompletableFuture.completedFuture(milestones.get());
            }
            if (!next.isDone()
                    || next.join().time() <= reached.time()
                    || !unapplied.isEmpty()
                    || !next.join().indexEnds().entrySet().stream()
                            .allMatch(end -> isReached.test(end.getKey(), end.getValue()))) {
                return;
            }
            reached = next.join();
            isOpen = true;
        }
    }

    /** The offset up to which readings may be joined now: all while the tables are recent, else those that they are as recent as. */
    long limit(TopicPartition readings, long now) {
        return reached.time() >= now - TABLE_DELAY_MS
                ? Long.MAX_VALUE
                : reached.readingEnds().getOrDefault(readings, 0L);
    }

    /** The task has every table record that was written before this time. */
    long tablesAsOf() {
        return reached.time();
    }

    boolean isOpen() {
        return isOpen;
    }

    boolean admitsReadings() {
        return isOpen && !isBehind && !isClosed;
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
