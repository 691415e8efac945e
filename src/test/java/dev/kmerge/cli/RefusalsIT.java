package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.kmerge.admin.TopicReader;
import dev.kmerge.api.Kmerge;
import dev.kmerge.testing.Topologies;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Settings and records that the cluster, or the job, does not take. */
class RefusalsIT extends BrokerBacked {
    @Test
    void aRowThatTheOutputBeginsToRefuseIsALetterAndCanBeReplayed() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        long old = System.currentTimeMillis() - Duration.ofDays(1).toMillis();
        try (Kmerge copy = job.start()) {
            job.configure("out", Map.of("message.timestamp.before.max.ms", "3600000"));
            job.send(Stream.of(
                    job.record("readings", 0, old, null, "'a', 1"), job.record("readings", 0, null, null, "'a', 2")));
            OnBroker.until(() -> !job.rows().isEmpty() && !job.letters().isEmpty());
            assertThat(copy.isLive()).isTrue();
        }
        assertThat(job.letters())
                .singleElement()
                .satisfies(letter -> assertThat(letter.detail()).contains("message.timestamp.before.max.ms"));
        assertThat(job.command("replay").err()).contains("Nothing to replay");
        job.configure("out", Map.of("message.timestamp.before.max.ms", "" + Long.MAX_VALUE));
        assertThat(job.command("replay").err()).contains("Queued 1 reading");
        job.run();
        assertThat(job.rows()).containsExactly("a 2 z", "a 1 z");
    }

    @Test
    void theJobsOwnRecordsPassATimestampLimitAndTheOutputDoesNotTakeTheStreams() {
        job.merge("on: station, how: outer");
        job.send("stations", "'a', 'z'", "'silent', 'z'");
        job.send(Stream.of(job.record("readings", 0, System.currentTimeMillis() - 600_000, null, "'a', 1")));
        job.configure("readings", Map.of("message.timestamp.before.max.ms", "60000"));
        assertThat(job.command("run", "--command-property=topic.message.timestamp.before.max.ms=60000")
                        .lines())
                .isEmpty();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "silent null z");
    }

    @Test
    void aSecondCopyWithAnotherOutputIsRefusedOnlyWhileTheFirstRuns() throws IOException {
        job.merge("on: station");
        try (Kmerge first = job.start()) {
            job.edit(job.topic("out"), job.topic("other"));
            assertThat(job.command("run").failure(1)).contains("another output.topic");
            assertThat(first.isLive()).isTrue();
        }
        job.run();
    }

    @Test
    void theReplicationFactorIsAskedFor() {
        job.merge("on: station");
        assertThat(job.command("run", "--command-property=replication.factor=3").failure(1))
                .contains("Cannot create the topic", "replication factor");
    }

    @Test
    void aShortRunEmptiesItsQueues() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        job.run();
        assertThat(job.cluster
                        .topics()
                        .ends(job.topics().queues(), IsolationLevel.READ_COMMITTED)
                        .values())
                .anyMatch(end -> end > 0);
        job.topics().queues().forEach(queue -> TopicReader.readAll(job.cluster, queue, _ -> fail(queue)));
    }

    @Test
    void aPollIsBoundedInBytesHoweverWellItsRecordsCompress() {
        job.create("large", 1);
        try (Producer<byte[], byte[]> producer = job.cluster.producer(Map.of("compression.type", "zstd"))) {
            IntStream.range(0, 100)
                    .mapToObj(_ -> producer.send(new ProducerRecord<>(job.topic("large"), new byte[900_000])))
                    .toList()
                    .forEach(job.cluster::await);
        }
        List<Long> offsets = new ArrayList<>();
        try (TopicReader reader = new TopicReader(job.cluster, job.topic("large"))) {
            while (offsets.size() < 100) {
                int before = offsets.size();
                reader.poll(record -> offsets.add(record.offset()));
                assertThat(offsets.size() - before).isLessThanOrEqualTo(10);
            }
        }
        assertThat(offsets).isEqualTo(LongStream.range(0, 100).boxed().toList());
    }

    @Test
    void aTopicThatLoadMakesKeepsItsRows(@TempDir Path folder) {
        Path file = Topologies.save(folder.resolve("rows.csv"), "station\ncoast\n");
        assertThat(Outcome.of("load", job.topic("rows"), file, "--bootstrap-server", broker.address())
                        .lines())
                .isEmpty();
        assertThat(job.cluster.topics().settingsOf(List.of(job.topic("rows"))).get(job.topic("rows")))
                .containsEntry("retention.ms", "-1")
                .containsEntry("cleanup.policy", "delete");
    }
}
