package dev.kmerge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.TopicLimits;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row that the output topic would refuse is a dead letter, and holds up no other. */
class RefusalRulesTest {
    @RegisterExtension
    final DrivenJob job = new DrivenJob();

    @ParameterizedTest
    @CsvSource({
        "message.timestamp.after.max.ms, 3600000, 2026-01-01T01:00:01Z, k, further ahead",
        "message.timestamp.before.max.ms, 3600000, 2025-12-31T22:59:59Z, k, further back",
        "message.timestamp.difference.max.ms, 3600000, 2025-12-31T22:59:59Z, k, further back",
        "cleanup.policy, compact, 2026-01-01T00:00:00Z, , no record key"
    })
    void theLetterNamesTheCause(String setting, String value, Instant time, String key, String cause) {
        job.output = TopicLimits.of(Map.of(setting, value));
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        job.raw(
                "readings",
                new TestRecord<>(key == null ? null : key.getBytes(UTF_8), job.encode("readings", "'a', 1"), time));
        job.put("readings", "k", "'a', 2");
        assertThat(job.rows()).containsExactly("a 2 z");
        assertThat(job.misses()).containsExactly("bad_record a");
        assertThat(job.letters().getFirst().detail()).contains(cause);
    }

    @Test
    void aTopicThatStampsRecordsItselfTakesAnyTimestamp() {
        job.output = TopicLimits.of(
                Map.of("message.timestamp.type", "LogAppendTime", "message.timestamp.before.max.ms", "1"));
        job.merge("on: station, how: left, wait: 0s");
        job.raw("readings", new TestRecord<>(null, job.encode("readings", "'a', 1"), Instant.EPOCH));
        assertThat(job.rows()).containsExactly("a 1 null");
    }
}
