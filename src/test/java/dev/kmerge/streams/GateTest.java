package dev.kmerge.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final TopicPartition INDEX = new TopicPartition("index", 0);

    private static final TopicPartition READINGS = new TopicPartition("readings", 0);

    private final CompletableFuture<Milestone> first = new CompletableFuture<>();
    private Milestone newest = milestone(100, 10, 50);
    private final Gate gate = new Gate(first, () -> newest);

    private static Milestone milestone(long time, long indexEnd, long readingsEnd) {
        return new Milestone(time, Map.of(INDEX, indexEnd), Map.of(READINGS, readingsEnd));
    }

    private boolean admits(long position) {
        gate.advance((_, end) -> position >= end);
        return gate.admitsReadings();
    }

    @Test
    void opensOnceItsFirstMilestoneIsKnownReadAndApplied() {
        assertThat(admits(10)).isFalse();
        first.complete(newest);
        assertThat(admits(9)).isFalse();
        gate.delivered("index", 9);
        assertThat(admits(10)).isFalse();
        gate.applied("index", 9);
        assertThat(admits(10)).isTrue();
        assertThat(gate.tablesAsOf()).isEqualTo(100);
    }

    @Test
    void letsNoReadingInThatIsOverASecondNewerThanTheTables() {
        first.complete(newest);
        admits(10);
        assertThat(gate.limit(READINGS, 1100)).isEqualTo(Long.MAX_VALUE);
        assertThat(gate.limit(READINGS, 1101)).isEqualTo(50);
        newest = milestone(5000, 20, 80);
        admits(15);
        assertThat(gate.limit(READINGS, 5100)).isEqualTo(50);
        admits(20);
        assertThat(gate.limit(READINGS, 5200)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aTableThatIsAlwaysAheadDoesNotStarveTheReadings() {
        first.complete(newest);
        admits(10);
        newest = milestone(200, 20, 60);
        admits(15);
        newest = milestone(9000, 99, 70);
        assertThat(admits(20)).isTrue();
        assertThat(gate.tablesAsOf()).isEqualTo(200);
        assertThat(gate.limit(READINGS, 9100)).isEqualTo(60);
    }
}
