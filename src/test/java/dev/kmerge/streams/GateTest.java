package dev.kmerge.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final TopicPartition INDEX = new TopicPartition("index", 0);

    private final CompletableFuture<Milestone> first = new CompletableFuture<>();
    private Milestone newest = new Milestone(100, Map.of(INDEX, 10L));
    private final Gate gate = new Gate(first, () -> newest);

    private boolean admits(long now, long position) {
        gate.advance(now, (index, end) -> position >= end);
        return gate.admitsReadings();
    }

    @Test
    void opensOnceItsFirstMilestoneIsKnownReadAndApplied() {
        assertThat(admits(100, 10)).isFalse();
        first.complete(newest);
        assertThat(admits(200, 9)).isFalse();
        gate.delivered("index", 9);
        assertThat(admits(300, 10)).isFalse();
        gate.applied("index", 9);
        assertThat(admits(400, 10)).isTrue();
        assertThat(gate.tablesAsOf()).isEqualTo(100);
    }

    @Test
    void keepsReadingsOutWhileTheTablesStandStill() {
        first.complete(newest);
        assertThat(admits(100, 10)).isTrue();
        assertThat(admits(1000, 10)).isTrue();
        assertThat(admits(5000, 10)).isFalse();
        newest = new Milestone(5000, Map.of(INDEX, 20L));
        assertThat(admits(5100, 15)).isFalse();
        assertThat(admits(5200, 20)).isTrue();
        assertThat(gate.isOpen()).isTrue();
    }

    @Test
    void aTableThatIsAlwaysAheadDoesNotStarveTheReadings() {
        first.complete(newest);
        assertThat(admits(100, 10)).isTrue();
        newest = new Milestone(200, Map.of(INDEX, 20L));
        assertThat(admits(9000, 15)).isFalse();
        newest = new Milestone(9000, Map.of(INDEX, 99L));
        assertThat(admits(9100, 20)).isTrue();
        assertThat(gate.tablesAsOf()).isEqualTo(200);
    }
}
