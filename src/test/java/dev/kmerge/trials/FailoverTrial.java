package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times how long the output stands still when one of two busy copies goes: from the signal until every partition has
 * given a row for a reading written after it. {@code -Drounds=N} sets how often.
 */
class FailoverTrial {
    private static final int ROUNDS = Integer.getInteger("rounds", 5);

    @Test
    void theOtherCopyTakesOver(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (Rig rig = new Rig(folder, Rig.LAUNCHER);
                Chaos chaos = new Chaos(rig, ChaosJob.LEFT, 1)) {
            for (int round = 0; round < 2 * ROUNDS; round++) {
                boolean isKilled = round % 2 == 0;
                Duration taken = chaos.timeTakeOver(
                        isKilled ? Jvm::kill : copy -> copy.process().destroy());
                Rig.report("%s: %.1f s", isKilled ? "kill -9" : "SIGTERM", taken.toMillis() / 1000.0);
            }
            chaos.verify();
        }
    }

    @Test
    void aThreadThatDiesForGoodEndsTheProcess(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (Rig rig = new Rig(folder, Rig.LIGHT);
                Feed feed = new Feed(rig, ChaosJob.CHAIN, 1)) {
            ChaosJob.CHAIN.define(rig);
            Jvm copy = rig.loadedCopy(0);
            rig.registry.authorization = "Bearer another";
            feed.changeSchemas();
            Stopwatch time = Stopwatch.createStarted();
            Rig.await("the end of the copy", () -> !copy.process().isAlive());
            Rig.report("Exit after %.1f s", time.elapsed().toMillis() / 1000.0);
            assertThat(copy.process().exitValue()).isEqualTo(1);
            assertThat(copy.said()).contains("wants credentials");
        }
    }
}
