package dev.kmerge.streams;

import dev.kmerge.join.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps one task from its readings until its tables are loaded. The task's processor and its thread's consumer work it;
 * other threads only look.
 */
public final class Gate {
    private final CompletableFuture<Map<TopicPartition, Long>> targets;
    private final Map<String, Long> unapplied = new HashMap<>();
    private boolean isBehind;
    private volatile boolean isOpen;
    private volatile boolean isSettled;
    private volatile boolean isFinished;
    private volatile boolean isClosed;

    /** A gate that opens at these offsets of the indexes, once they are known. */
    Gate(CompletableFuture<Map<TopicPartition, Long>> targets) {
        this.targets = targets;
    }

    static Gate opened() {
        Gate gate = new Gate(CompletableFuture.completedFuture(Map.of()));
        gate.isOpen = true;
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

    /** Opens if every target passes {@code isReached}, and nothing that was read for it is still to be applied. */
    void tryToOpen(BiPredicate<TopicPartition, Long> isReached) {
        if (!isOpen && targets.isDone() && unapplied.isEmpty()) {
            isOpen = targets.join().entrySet().stream()
                    .allMatch(target -> isReached.test(target.getKey(), target.getValue()));
        }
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
