package dev.kmerge.streams.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final TopicPartition INDEX = new TopicPartition("index", 0);

    private static final TopicPartition READINGS = new TopicPartition("readings", 0);

    private final CompletableFuture<TableWatermark> first = new CompletableFuture<>();
    private TableWatermark newest = watermark(100, 10, 50);
    private final Gate gate = new Gate(first, () -> newest);

    private static TableWatermark watermark(long time, long indexEnd, long readingsEnd) {
        return new TableWatermark(time, Map.of(INDEX, indexEnd), Map.of(READINGS, readingsEnd));
    }

    private boolean admits(long position) {
        gate.advance((_, end) -> position >= end);
        return gate.admitsReadings();
    }

    @Test
    void opensOnceItsFirstWatermarkIsKnownReadAndApplied() {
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
        newest = watermark(5000, 20, 80);
        admits(15);
        assertThat(gate.limit(READINGS, 5100)).isEqualTo(50);
        admits(20);
        assertThat(gate.limit(READINGS, 5200)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aTableThatIsAlwaysAheadDoesNotStarveTheReadings() {
        first.complete(newest);
        admits(10);
        newest = watermark(200, 20, 60);
        admits(15);
        newest = watermark(9000, 99, 70);
        assertThat(admits(20)).isTrue();
        assertThat(gate.tablesAsOf()).isEqualTo(200);
        assertThat(gate.limit(READINGS, 9100)).isEqualTo(60);
    }
}
