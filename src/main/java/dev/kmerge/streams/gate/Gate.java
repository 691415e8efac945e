package dev.kmerge.streams.gate;

import dev.kmerge.join.operator.JoinChain;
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

    private final Supplier<TableWatermark> watermarks;
    private final Map<String, Long> unapplied = new HashMap<>();
    private CompletableFuture<TableWatermark> next;
    private TableWatermark reached = TableWatermark.NONE;
    private boolean isBehind;
    private volatile boolean isOpen;
    private volatile boolean isSettled;
    private volatile boolean isFinished;
    private volatile boolean isClosed;

    /** A gate that opens at the {@code first} watermark, and then follows the newest of {@code watermarks}. */
    public Gate(CompletableFuture<TableWatermark> first, Supplier<TableWatermark> watermarks) {
        this.watermarks = watermarks;
        next = first;
    }

    /** The consumer has handed Kafka Streams the task's share of an index up to this offset. */
    public void delivered(String index, long offset) {
        unapplied.put(index, offset);
    }

    public void applied(String index, long offset) {
        if (!unapplied.isEmpty() && unapplied.getOrDefault(index, Long.MAX_VALUE) <= offset) {
            unapplied.remove(index);
        }
    }

    /**
     * Passes each next watermark whose ends all pass {@code isReached}, unless something that was read is still to be
     * applied.
     */
    public void advance(BiPredicate<TopicPartition, Long> isReached) {
        while (true) {
            if (isOpen && next.join().time() <= reached.time()) {
                next = CompletableFuture.completedFuture(watermarks.get());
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

    /**
     * The offset up to which readings may be joined now: all while the tables are recent, else those that they are as
     * recent as.
     */
    public long limit(TopicPartition readings, long now) {
        return reached.time() >= now - TABLE_DELAY_MS
                ? Long.MAX_VALUE
                : reached.readingEnds().getOrDefault(readings, 0L);
    }

    /** The task has every table record that was written before this time. */
    public long tablesAsOf() {
        return reached.time();
    }

    public boolean isOpen() {
        return isOpen;
    }

    public boolean admitsReadings() {
        return isOpen && !isBehind && !isClosed;
    }

    /** Notes how a turn has left the task. */
    public void report(JoinChain chain, boolean wasFinishing) {
        isBehind = chain.isBehind();
        isSettled = chain.waiting() == 0;
        isFinished = wasFinishing && isSettled && !chain.hasSilentRows();
    }

    /** Whether the task has had a turn, and holds no reading. */
    public boolean isSettled() {
        return isSettled;
    }

    /** Whether the task has done the last of a bounded run's work. */
    public boolean isFinished() {
        return isFinished;
    }

    public void close() {
        isClosed = true;
    }

    public boolean isClosed() {
        return isClosed;
    }
}
