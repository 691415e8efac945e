package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.api.Kmerge;
import dev.kmerge.testing.Topologies;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a broker shows: partitions, timing, transactions and restarts. */
class RunIT extends BrokerBacked {

    @ParameterizedTest
    @ValueSource(strings = {"partitioned", "broadcast"})
    void theTableComesFirstWhateverThePartitionsAndTimestampsSay(String placement) {
        job.merge("on: station, how: left, wait: 0s, placement: " + placement);
        long yesterday = System.currentTimeMillis() - 86_400_000;
        job.send(IntStream.range(0, 300)
                .mapToObj(i -> job.record("readings", i % 3, yesterday, null, "'s" + (19_700 + i) + "', 0")));
        for (String zone : List.of("old", "new")) {
            job.send(IntStream.range(0, 20_000)
                    .mapToObj(i -> job.record("stations", i % 2, null, "id" + i, "'s" + i + "', '" + zone + "'")));
        }
        try (Kmerge copy = job.start()) {
            OnBroker.until(() -> job.rows().size() >= 300);
            assertThat(copy.isLive()).isTrue();
        }
        assertThat(job.rows()).hasSize(300).doesNotHaveDuplicates().allMatch(row -> row.endsWith(" new"));
    }

    @Test
    void laterMeansByOffsetInOnePartitionAndByTimestampAcrossThem() {
        job.merge("on: station, how: left");
        long now = System.currentTimeMillis();
        job.send(Stream.of(
                job.record("stations", 0, now, "a", "'a', 'first'"),
                job.record("stations", 0, now - 9, "a", "'a', 'second'"),
                job.record("stations", 1, now, "b", "'b', 'newer'"),
                job.record("stations", 0, now - 9, "b", "'b', 'older'"),
                job.record("stations", 0, now, "c", null),
                job.record("stations", 1, now - 9, "c", "'c', 'deleted'")));
        job.send("readings", "'a', 0", "'b', 0", "'c', 0");
        assertThat(job.run()).contains("3 readings", "2 both, 1 left_only", "1 no_match");
        assertThat(job.rows()).containsExactlyInAnyOrder("a 0 second", "b 0 newer", "c 0 null");
        Map<String, String> dead =
                job.cluster.topics().settingsOf(List.of(job.topic("dead"))).get(job.topic("dead"));
        assertThat(dead.get("retention.ms")).isEqualTo("" + Duration.ofDays(30).toMillis());
    }

    @Test
    void aBoundedRunEndsPastTransactionMarkersAndSkipsWhatWasAborted() {
        job.merge("on: station");
        try (Producer<byte[], byte[]> producer = job.cluster.producer(Map.of("transactional.id", "writer"))) {
            producer.initTransactions();
            for (String fate : List.of("kept", "aborted")) {
                producer.beginTransaction();
                job.cluster.await(producer.send(job.record("stations", null, null, "a", "'a', '" + fate + "'")));
                job.cluster.await(producer.send(job.record("readings", fate.length() % 3, null, null, "'a', 1")));
                job.cluster.await(producer.send(job.record("readings", 0, null, null, "'a', 2")));
                if (fate.equals("kept")) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }
        job.run();
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 kept", "a 2 kept");
    }

    @Test
    void aChainWithRepeatedKeysAndSilentRowsIsDrainedToItsEnd() {
        job.merge("on: station");
        job.create("zones", 1);
        job.define(
                "<readings: " + Topologies.READING + ">",
                Topologies.merge("on: station"),
                "merge: {table: {<zones: zone:string n:int>}, on: zone, how: outer}");
        job.send(IntStream.range(0, 100)
                .mapToObj(i -> job.record("stations", null, null, "id" + i, "'s" + i % 2 + "', 'z" + i % 7 + "'")));
        job.send(
                "zones",
                IntStream.rangeClosed(1, 7).mapToObj(i -> "'z" + i + "', " + i).toArray(String[]::new));
        job.send(
                "readings",
                IntStream.range(0, 60).mapToObj(i -> "'s" + i % 2 + "', " + i).toArray(String[]::new));
        job.run();
        assertThat(job.rows()).hasSize(60 * 50 + 1).containsOnlyOnce("null null z7 7");
        assertThat(job.letters())
                .hasSize(30 * 15)
                .allMatch(letter -> letter.key().equals("z0"));
    }

    @Test
    void startCountsOnTheFirstStartOnly() {
        job.merge("on: station");
        job.define("<readings: " + Topologies.READING + ">, start: latest", Topologies.merge("on: station"));
        job.send("stations", "'a', 'z'");
        job.send("readings", "'a', 1");
        job.run();
        job.send("readings", "'a', 2");
        job.run();
        assertThat(job.rows()).containsExactly("a 2 z");
    }

    @Test
    void startCanBeAnInstant() {
        job.merge("on: station");
        Instant noon = Instant.now().minusSeconds(60);
        job.define("<readings: " + Topologies.READING + ">, start: '" + noon + "'", Topologies.merge("on: station"));
        job.send("stations", "'a', 'z'");
        job.send(IntStream.of(-1, 0, 1)
                .mapToObj(i -> job.record("readings", i < 0 ? 1 : 0, noon.toEpochMilli() + i, null, "'a', " + i)));
        job.run();
        assertThat(job.rows()).containsExactly("a 0 z", "a 1 z");
    }

    @Test
    void aMissingTopicGetsOneSentence() {
        job.create("readings", 1);
        job.create("airfield", 1);
        job.define(
                "<readings: " + Topologies.READING + ">", "merge: {table: {<airfields: station:string>}, on: station}");
        assertThat(job.command("run").failure(1).lines())
                .singleElement()
                .asString()
                .contains(
                        "'" + job.topic("airfields") + "' does not exist",
                        "did you mean '" + job.topic("airfield") + "'?");
    }
}
