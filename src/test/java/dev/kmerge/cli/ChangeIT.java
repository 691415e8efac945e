package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.api.Kmerge;
import dev.kmerge.testing.Topologies;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Edits to a running job's file and topics: those that need only a restart, and those that need a reset. */
class ChangeIT extends BrokerBacked {

    /** Leaves these readings held, and one from a known station joined. */
    private void hold(String... readings) {
        job.send("stations", "'known', 'low'");
        try (Kmerge copy = job.start()) {
            Stream<String> rows = Stream.concat(Arrays.stream(readings), Stream.of("'known', 0"));
            job.send(rows.map(row -> job.record("readings", 0, null, null, row)));
            OnBroker.until(() -> !job.rows().isEmpty());
            assertThat(job.command("reset").failure(1)).contains("is running");
            assertThat(copy.isLive()).isTrue();
        }
    }

    @Test
    void widerSchemasAndOtherColumnsNeedOnlyARestart() {
        job.merge("on: station, wait: 10m, columns: []");
        hold("'new', 1");
        job.define(
                "<readings: wind:int? " + Topologies.READING + ">",
                "merge: {table: {<stations: lat:int? " + Topologies.STATION + ">}, on: station, wait: 1m}");
        job.send("stations", "60, 'new', 'high'");
        job.send("readings", "9, 'known', 2");
        job.run();
        Schema wide = Topologies.schema("wind:int? " + Topologies.READING + " lat:int? zone:string");
        assertThat(job.records("out"))
                .extracting(ConsumerRecord::value)
                .containsExactlyInAnyOrder(
                        Topologies.encode(Topologies.schema(Topologies.READING), "'known', 0"),
                        Topologies.encode(wide, "null, 'new', 1, 60, 'high'"),
                        Topologies.encode(wide, "9, 'known', 2, null, 'low'"));

        job.define(
                "<readings: wind:int? " + Topologies.READING + ">",
                "merge: {table: {<stations: must:int " + Topologies.STATION + ">}, on: station}");
        assertThat(job.command("run").failure(1)).contains("can no longer read its stored rows", "kmerge reset");
    }

    @Test
    void otherKeysAndMorePartitionsNeedAResetThatKeepsThePositionAndTheHeldReadings() {
        job.merge("on: station, wait: 10m");
        hold("' KNOWN', 1", "'Known ', 2", "'nowhere', 3");
        job.merge("on: station, wait: 10m, normalize: [trim, lower]");
        assertThat(job.command("run").failure(1))
                .contains("'normalize' of join 1 was not set and is now 'trim, lower'", "kmerge reset");
        job.cluster.await(job.cluster
                .admin()
                .createPartitions(Map.of(job.topic("readings"), NewPartitions.increaseTo(5)))
                .all());
        OnBroker.until(
                () -> job.cluster.topics().partitions(job.topic("readings")).size() == 5);

        assertThat(job.command("reset", "--dry-run").err()).contains("Would keep 3 waiting readings");
        assertThat(job.command("run").failure(1)).contains("partition count was '3' and is now '5'");
        assertThat(job.command("reset").err()).contains("Kept 3 waiting readings");
        assertThat(job.command("reset").err()).contains("Kept 3 waiting readings");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("known 0 low", " KNOWN 1 low", "Known  2 low");
        assertThat(job.letters())
                .singleElement()
                .satisfies(letter -> assertThat(letter.origin().place()).isEqualTo(job.topic("readings") + "/0/2"));
    }

    @Test
    void aResetFromTheStartJoinsEachReadingOnceMoreEvenOneThatTheStreamHasLost() {
        job.merge("on: station, wait: 10m");
        hold("'new', 1", "'new', 2");
        TopicPartition first = new TopicPartition(job.topic("readings"), 0);
        job.cluster.await(job.cluster
                .admin()
                .deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(1)))
                .all());
        assertThat(job.command("reset", "--from-start").err()).contains("Kept 1 waiting reading.");
        job.send("stations", "'new', 'high'");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("known 0 low", "known 0 low", "new 1 high", "new 2 high");
    }

    @Test
    void aResetFromTheStartKeepsAHeldReadingThatCompactionHasRemoved() {
        job.cluster
                .topics()
                .createMissing(List.of(new NewTopic(job.topic("readings"), 3, (short) 1)
                        .configs(Map.of(
                                "cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"))));
        job.merge("on: station, wait: 10m");
        job.send("stations", "'known', 'low'");
        try (Kmerge copy = job.start()) {
            job.send(Stream.of("'new', 1", "'known', 0").map(row -> job.record("readings", 0, 1000L, "one", row)));
            OnBroker.until(() -> !job.rows().isEmpty());
            assertThat(copy.isLive()).isTrue();
        }
        job.send(Stream.of(job.record("readings", 0, null, "starts a segment", "'known', 2")));
        OnBroker.until(() -> job.records("readings").size() == 2);

        assertThat(job.command("reset", "--from-start").err()).contains("Kept 1 waiting reading.");
        job.send("stations", "'new', 'high'");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("known 0 low", "known 0 low", "known 2 low", "new 1 high");
    }

    @Test
    void aTableMayGainPartitionsButOneThatIsMadeAgainStopsTheRun() {
        job.merge("on: station, wait: 10m");
        try (Kmerge copy = job.start()) {
            job.cluster.await(job.cluster
                    .admin()
                    .createPartitions(Map.of(job.topic("stations"), NewPartitions.increaseTo(6)))
                    .all());
            job.send(Stream.of(job.record("stations", 5, null, "a", "'a', 'first'")));
            job.send("readings", "'a', 1");
            OnBroker.until(() -> !job.rows().isEmpty());

            job.cluster.topics().delete(List.of(job.topic("stations")));
            job.create("stations", 6);
            assertThatThrownBy(() -> copy.watch(Duration.ofMinutes(1)))
                    .hasMessageMatching("(?s).*(made again.*kmerge reset|does not exist).*");
            assertThat(copy.isLive()).isFalse();
        }
        assertThat(job.command("run").failure(1))
                .contains("the table's topic of join 1 has been deleted and made again");
        assertThat(job.command("reset").lines()).isEmpty();
        job.send("readings", "'a', 2");
        job.run();
        assertThat(job.rows()).containsExactly("a 1 first");
        assertThat(job.letters()).hasSize(1);
    }

    @Test
    void aSecondCopyWithOtherKeysIsRefusedAndTheFirstGoesOn() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        try (Kmerge first = job.start()) {
            job.merge("on: station, normalize: trim");
            assertThat(job.command("run").failure(1)).contains("kmerge reset");
            job.send("readings", "'a', 1");
            OnBroker.until(() -> !job.rows().isEmpty());
            assertThat(first.isLive()).isTrue();
        }
    }
}
