package dev.kmerge.streams.topology;

import com.google.common.collect.Comparators;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Sets how soon one stream thread commits, and how long it may sleep in a poll. Kafka Streams has one interval for all
 * times; here that is a long one, which suits a backlog, and work that somebody waits for asks to be committed sooner.
 */
public final class CommitPace {
    public static final Duration LIVE = Duration.ofMillis(100);
    public static final Duration BACKLOG = Duration.ofMillis(500);
    static final Duration QUIET_POLL = Duration.ofSeconds(1);
    private static final int QUIET_AFTER_MS = 2000;
    private static final int BACKLOG_READINGS = 20_000;

    private final long delayMs;
    private @Nullable Runnable commit;
    private long dueAt = Long.MAX_VALUE;
    private long activeAt;
    private boolean hasBacklog;

    /** Live work is committed after {@code delay}. */
    public CommitPace(Duration delay) {
        delayMs = delay.toMillis();
    }

    /** Notes how many readings are left in the partition that was polled last. */
    public void lags(long readings) {
        hasBacklog = readings > BACKLOG_READINGS;
    }

    /** Notes work on readings, by the task that {@code commit} asks. Its commit takes the thread's other tasks along. */
    void joined(long now, Runnable commit) {
        worked(now, commit, !hasBacklog);
    }

    /** Notes work on a table, which the joins wait for however far behind they are. */
    void indexed(long now, Runnable commit) {
        worked(now, commit, true);
    }

    private void worked(long now, Runnable commit, boolean isAwaited) {
        this.commit = commit;
        activeAt = now;
        if (isAwaited) {
            dueAt = Math.min(dueAt, now + delayMs);
        }
        commitIfDue(now);
    }

    private boolean commitIfDue(long now) {
        if (commit == null || now < dueAt) {
            return false;
        }
        commit.run();
        commit = null;
        dueAt = Long.MAX_VALUE;
        return true;
    }

    /** A task has closed: it must not be asked again, and the backlog may have been its own. */
    void forget() {
        commit = null;
        dueAt = Long.MAX_VALUE;
        hasBacklog = false;
    }

    /** Keeps polls short for a while, as something is to come that no record will announce. */
    public void stayAlert(long now) {
        activeAt = now;
    }

    /** Asks for a commit if one is due, and returns how long the poll may take in place of {@code usual}. */
    public Duration beforePoll(long now, Duration usual) {
        if (commitIfDue(now)) {
            return Duration.ZERO;
        }
        if (dueAt < Long.MAX_VALUE) {
            return Comparators.min(usual, Duration.ofMillis(dueAt - now));
        }
        return usual.isZero() || now - activeAt < QUIET_AFTER_MS ? usual : Comparators.max(usual, QUIET_POLL);
    }
}
