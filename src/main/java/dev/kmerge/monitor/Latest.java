package dev.kmerge.monitor;

import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer that takes Kafka and time. It is worked out only when someone asks, by one thread for all who ask, and nobody
 * waits long for it.
 */
final class Latest<T> {
    /** How long a page waits, which asks again soon. */
    static final Duration GLANCE = Duration.ofSeconds(1);

    /**
     * The last answer, if there ever was one.
     *
     * @param time when it was worked out
     * @param problem why there is no newer one
     */
    record Answer<T>(@Nullable T value, long time, @Nullable String problem) {}

    private final Supplier<T> question;
    private final LongSupplier clock;
    private final LongSupplier restMillis;
    private final Executor executor;
    private volatile Answer<T> last = new Answer<>(null, 0, null);
    private volatile long restsUntil;
    private CompletableFuture<Void> work = CompletableFuture.completedFuture(null);

    /** After each answer it rests for as long as {@code restMillis} then says. */
    Latest(Supplier<T> question, LongSupplier restMillis, LongSupplier clock, Executor executor) {
        this.question = question;
        this.restMillis = restMillis;
        this.clock = clock;
        this.executor = executor;
    }

    Answer<T> get(Duration longestWait) {
        try {
            refresh().get(longestWait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (java.util.concurrent.TimeoutException stillWorking) {
            // The last answer serves until then.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        return last;
    }

    private synchronized CompletableFuture<Void> refresh() {
        if (work.isDone() && clock.getAsLong() >= restsUntil) {
            work = CompletableFuture.runAsync(this::ask, executor);
        }
        return work;
    }

    private void ask() {
        try {
            last = new Answer<>(question.get(), clock.getAsLong(), null);
        } catch (Failure e) {
            last = new Answer<>(last.value(), last.time(), e.getMessage());
        } finally {
            restsUntil = clock.getAsLong() + restMillis.getAsLong();
        }
    }
}
