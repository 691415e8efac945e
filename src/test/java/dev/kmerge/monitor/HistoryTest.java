package dev.kmerge.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Plan;
import dev.kmerge.plan.Side;
import dev.kmerge.spec.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private final Job job =
            Plan.read(Path.of("topology/stations.yaml"), new Formats(Map.of())).job();
    private final JobMetrics metrics = new JobMetrics(job);
    private final JobMetrics.Counts stations = metrics.of("stations");
    private final History history = new History(job, metrics);

    @Test
    void aReadingWithSeveralPartnersMatchesOnce() {
        history.record(0);
        metrics.readings().add(4);
        stations.rows(Side.BOTH).add(10);
        stations.extraRows().add(7);
        stations.misses(Reason.NO_MATCH).add(1);
        history.record(2000);
        assertThat(history.over(Duration.ofMinutes(1))).containsExactly(new History.Point(2000, 2, 0.5, List.of(0.75)));
    }

    @Test
    void aQuietJoinHasNoMatchRate() {
        history.record(0);
        history.record(1000);
        assertThat(history.over(Duration.ofMinutes(1)).get(0).matchRates()).containsOnlyNulls();
    }

    @Test
    void anHourIsThinnedOutAndWhatIsOlderForgotten() {
        for (int second = 0; second <= 7200; second++) {
            metrics.readings().add(50);
            history.record(second * 1000L);
        }
        assertThat(history.over(History.LENGTH))
                .hasSize(300)
                .isSortedAccordingTo(Comparator.comparingLong(History.Point::time))
                .allMatch(point -> point.readings() == 50 && point.time() > 3_600_000);
    }
}
