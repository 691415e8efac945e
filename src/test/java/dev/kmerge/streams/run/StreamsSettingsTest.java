package dev.kmerge.streams.run;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamsSettingsTest {
    private static final Job JOB = new Job(
            "job",
            Source.plain("in", Format.JSON, null),
            List.of(),
            new Sink("out", Format.JSON),
            new Sink("dead", Format.JSON));

    @ParameterizedTest
    @CsvSource({
        "processing.exception.handler, org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler",
        "default.production.exception.handler, Any",
        "deserialization.exception.handler, Any",
        "errors.dead.letter.queue.topic.name, other",
        "processing.guarantee, at_least_once",
        "restore.consumer.isolation.level, read_uncommitted",
        "main.consumer.auto.offset.reset, latest",
        "producer.acks, 1",
        "enable.idempotence, false",
        "producer.transactional.id, shared",
        "partitioner.ignore.keys, true",
        "application.id, other",
        "__processing.threads.enabled__, true"
    })
    void aSettingThatCouldBreakARuleIsRefusedByName(String name, String value) {
        assertThatThrownBy(() -> StreamsSettings.check(JOB, Map.of(name, value)))
                .isInstanceOf(Misuse.class)
                .hasMessageContaining("'" + name + "'");
    }

    @ParameterizedTest
    @CsvSource({
        "acks, -1",
        "acks, all",
        "isolation.level, READ_COMMITTED",
        "application.id, job",
        "num.standby.replicas, 1",
        "commit.interval.ms, 50"
    })
    void oneThatCannotIsTaken(String name, String value) {
        assertThatCode(() -> StreamsSettings.check(JOB, Map.of(name, value))).doesNotThrowAnyException();
    }
}
