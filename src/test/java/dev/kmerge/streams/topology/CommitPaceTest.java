package dev.kmerge.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.streams.run.StreamsSettings;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommitPaceTest {
    private static final Duration USUAL = Duration.ofMillis(100);

    private final CommitPace pace = new CommitPace(CommitPace.LIVE);
    private int commits;

    private void commit() {
        commits++;
    }

    @Test
    void liveReadingsAreCommittedOnceTheFirstHasWaitedItsDelay() {
        pace.joined(1000, this::commit);
        pace.joined(1060, this::commit);
        assertThat(pace.beforePoll(1070, USUAL)).hasMillis(30);
        assertThat(commits).isZero();
        assertThat(pace.beforePoll(1100, USUAL)).isZero();
        assertThat(pace.beforePoll(1300, USUAL)).isEqualTo(USUAL);
        assertThat(commits).isOne();
    }

    @Test
    void aBacklogIsLeftToTheLongIntervalUntilItsEnd() {
        pace.lags(1_000_000);
        pace.joined(1000, this::commit);
        assertThat(pace.beforePoll(1400, USUAL)).isEqualTo(USUAL);
        pace.lags(0);
        pace.joined(1400, this::commit);
        assertThat(pace.beforePoll(1500, USUAL)).isZero();
        assertThat(commits).isOne();
    }

    @Test
    void aTableChangeDoesNotWaitForABacklog() {
        pace.lags(1_000_000);
        pace.indexed(1000, this::commit);
        assertThat(pace.beforePoll(1100, USUAL)).isZero();
        assertThat(commits).isOne();
    }

    @Test
    void aLongStretchOfWorkIsCommittedBeforeTheNextPoll() {
        pace.indexed(1000, this::commit);
        pace.joined(1100, this::commit);
        assertThat(commits).isOne();
    }

    @Test
    void aClosedTaskIsNotAsked() {
        pace.joined(1000, this::commit);
        pace.forget();
        assertThat(pace.beforePoll(1500, USUAL)).isEqualTo(USUAL);
        assertThat(commits).isZero();
    }

    @Test
    void pollsGrowLongOnlyWhileAllIsQuiet() {
        pace.stayAlert(1000);
        assertThat(pace.beforePoll(2000, USUAL)).isEqualTo(USUAL);
        assertThat(pace.beforePoll(9000, USUAL)).isEqualTo(CommitPace.QUIET_POLL);
        assertThat(pace.beforePoll(9000, Duration.ZERO)).isZero();
    }

    @Test
    void theUsersIntervalHoldsForLiveReadingsToo() {
        assertThat(StreamsSettings.commitDelay(Map.of("commit.interval.ms", "1500")))
                .hasMillis(1500);
        assertThat(StreamsSettings.commitDelay(Map.of())).isEqualTo(CommitPace.LIVE);
    }
}
