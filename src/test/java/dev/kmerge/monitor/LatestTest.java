package dev.kmerge.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LatestTest {
    private final AtomicLong clock = new AtomicLong();
    private final AtomicInteger asked = new AtomicInteger();

    @Test
    void itWorksOnlyWhenAskedAndRestsInBetween() {
        Latest<Integer> latest = new Latest<>(asked::incrementAndGet, () -> 100, clock::get, Runnable::run);
        assertThat(asked).hasValue(0);
        assertThat(latest.get(Duration.ZERO).value()).isEqualTo(1);
        clock.set(99);
        assertThat(latest.get(Duration.ZERO).value()).isEqualTo(1);
        clock.set(100);
        assertThat(latest.get(Duration.ZERO).value()).isEqualTo(2);
    }

    @Test
    void aFailureKeepsTheLastAnswerAndIsTriedAgain() {
        Latest<Integer> latest = new Latest<>(
                () -> {
                    if (asked.incrementAndGet() == 2) {
                        throw new Failure("Kafka is away.");
                    }
                    return asked.get();
                },
                () -> 0,
                clock::get,
                Runnable::run);
        assertThat(List.of(latest.get(Duration.ZERO), latest.get(Duration.ZERO), latest.get(Duration.ZERO)))
                .containsExactly(
                        new Latest.Answer<>(1, 0, null),
                        new Latest.Answer<>(1, 0, "Kafka is away."),
                        new Latest.Answer<>(3, 0, null));
    }

    @Test
    void aSlowAnswerIsWaitedForOnlyAsLongAsTheCallerSays() {
        List<Runnable> work = new ArrayList<>();
        Latest<Integer> latest = new Latest<>(asked::incrementAndGet, () -> 100, clock::get, work::add);
        assertThat(latest.get(Duration.ZERO).value()).isNull();
        assertThat(latest.get(Duration.ZERO).value()).isNull();
        assertThat(work).hasSize(1);
        CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS).execute(work.get(0));
        assertThat(latest.get(Duration.ofMinutes(1)).value()).isEqualTo(1);
    }
}
