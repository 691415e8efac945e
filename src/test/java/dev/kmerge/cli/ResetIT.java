package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.TopicWriter;
import dev.kmerge.api.Kmerge;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.run.JobRun;
import dev.kmerge.testing.Ageing;
import dev.kmerge.testing.Topologies;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reset keeps, and how the job's own rows and schemas outlast its sources'. */
class ResetIT extends BrokerBacked {
    private static final String READINGS = "<readings: " + Topologies.READING + ">";

    private String reset() {
        Outcome outcome = job.command("reset");
        assertThat(outcome.lines()).isEmpty();
        return outcome.err();
    }

    @Test
    void rowsThatOnlyTheJobHasAreKeptUnderAnotherKeyAndStillFollowTheirTable() {
        job.merge("on: station, how: left");
        List.of("a", "b", "c", "d").forEach(key -> job.put(0, key, "'" + key + "', 'old'"));
        job.put(0, "d", null);
        job.run();
        job.expire("stations");
        job.merge("on: station, how: left, normalize: lower");
        assertThat(reset()).contains("Kept 3 table rows");
        job.put(0, "b", null);
        job.put(0, "c", "'moved', 'new'");
        job.send("readings", "'A', 1", "'B', 2", "'C', 3", "'D', 4", "'Moved', 5");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("A 1 old", "B 2 null", "C 3 null", "D 4 null", "Moved 5 new");
    }

    @Test
    void aRowStaysDeletedWhoseTombstoneExpiredInAnotherPartition() {
        job.merge("on: station, how: left");
        job.send(Stream.of(
                job.record("stations", 0, 1000L, "a", "'a', 'z'"), job.record("stations", 1, 2000L, "a", null)));
        job.run();
        Ageing.expire(job.cluster, Map.of(new TopicPartition(job.topic("stations"), 1), 1L));
        reset();
        job.send("readings", "'a', 1");
        job.run();
        assertThat(job.rows()).containsExactly("a 1 null");
    }

    @Test
    void theTopicIsReadAnewForAnotherIdentityAndARowThatFitsNoMoreGetsALetter() {
        job.merge("on: station");
        job.send("stations", "'lost', 'z'");
        job.run();
        job.expire("stations");
        job.send(Stream.of("'a', 'one'", "'a', 'two'").map(row -> job.record("stations", 0, null, null, row)));
        job.run();
        job.define(
                READINGS, "merge: {table: {<stations: station:string area:string>, primary_key: area}, on: station}");
        assertThat(reset()).contains("Kept 2 table rows, but not 1 row");
        job.send("readings", "'a', 1");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 one", "a 1 two");
        assertThat(job.letters())
                .singleElement()
                .satisfies(letter ->
                        assertThat(letter.origin().value()).asString(UTF_8).contains("lost"));
    }

    @Test
    void whatMustHappenOnceIsRememberedOverMorePartitions() {
        job.merge("on: station, how: outer, validate: '1:1', wait: 1h, right_only_after: 1h");
        job.put(0, "matched", "'matched', 'z'");
        job.put(0, "silent", "'silent', 'z'");
        job.put(0, "silent", null);
        job.put(0, "silent", "'silent', 'z'");
        job.send("readings", "'matched', 1");
        job.run();
        job.put(0, "marker", "'marker', 'z'");
        try (Kmerge _ = job.start()) {
            job.send(Stream.of("'waiting', 2", "'marker', 3").map(row -> job.record("readings", 0, null, null, row)));
            OnBroker.until(() -> job.rows().size() == 3);
        }
        job.cluster.await(job.cluster
                .admin()
                .createPartitions(Map.of(job.topic("readings"), NewPartitions.increaseTo(5)))
                .all());
        OnBroker.until(
                () -> job.cluster.topics().partitions(job.topic("readings")).size() == 5);
        reset();
        job.put(0, "waiting", "'waiting', 'z'");
        job.send("readings", "'matched', 4", "'waiting', 5");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("matched 1 z", "silent null z", "marker 3 z", "waiting 2 z");
        assertThat(job.letters())
                .extracting(letter -> letter.reason() + " " + letter.key())
                .containsExactlyInAnyOrder("duplicate_key matched", "duplicate_key waiting");
    }

    @Test
    void theReportAndReplayGoByTheJobsRows() {
        job.merge("on: station");
        job.send("readings", "'a', 1");
        job.run();
        job.put(0, "a", "'a', 'z'");
        job.run();
        job.expire("stations");
        assertThat(job.command("unmatched").out()).contains("would match");
        assertThat(job.command("replay").err()).contains("Queued 1 reading");
        job.run();
        assertThat(job.rows()).containsExactly("a 1 z");
    }

    @Test
    void eachRecordIsReadWithTheSchemaOfItsOwnOffsets() {
        job.merge("on: station");
        job.put(0, "a", "'a', 'low'");
        job.send("readings", "'a', 1", "'b', 2");
        job.run();
        // The old bytes fit the table's new schema too, with the columns swapped.
        job.define(
                "<readings: " + Topologies.READING + " wind:int?>",
                "merge: {table: {<stations: zone:string station:string>}, on: station}");
        job.put(0, "b", "'high', 'b'");
        job.run();
        assertThat(reset()).contains("Kept 2 table rows.");
        assertThat(job.command("replay").err()).contains("Queued 1 reading");
        job.send("readings", "'a', 3, 9");
        job.run();
        assertThat(Outcome.of(
                                "dump",
                                job.topic("out"),
                                "--topology",
                                job.file(),
                                "--bootstrap-server",
                                broker.address())
                        .lines())
                .containsExactlyInAnyOrder("station,temp,wind,zone", "a,1,,low", "b,2,,high", "a,3,9,low");
    }

    @Test
    void aDumpNamesEarlierRowsColumnsAsTheyWereWritten() {

        job.merge("on: station");
        for (String column : List.of("zone", "owner")) {
            job.define(
                    READINGS,
                    "merge: {table: {<stations: station:string zone:string owner:string>}, on: station, columns: ["
                            + column + "]}");
            job.put(0, "a", "'a', 'low', 'us'");
            job.send(Stream.of(job.record("readings", 0, null, null, "'a', 1")));
            job.run();
        }
        assertThat(Outcome.of(
                                "dump",
                                job.topic("out"),
                                "--topology",
                                job.file(),
                                "--bootstrap-server",
                                broker.address())
                        .lines())
                .containsExactly("station,temp,owner,zone", "a,1,,low", "a,1,us,");
    }

    @Test
    void aReadingThatCanNowBeReadIsReplayedOnceWithOrWithoutItsStation() {
        job.merge("on: station, how: left");
        job.put(0, "a", "'a', 'z'");
        Schema wide = Topologies.schema(Topologies.READING + " wind:int?");
        job.send(Stream.of("'a', 1, 7", "'b', 2, 8")
                .map(row -> new ProducerRecord<>(job.topic("readings"), Topologies.encode(wide, row))));
        job.run();
        assertThat(job.command("replay").err()).contains("Nothing to replay");
        job.define("<readings: " + Topologies.READING + " wind:int?>", Topologies.merge("on: station, how: left"));
        assertThat(job.command("unmatched").out()).contains("would be joined");
        for (int round = 0; round < 2; round++) {
            assertThat(job.command("replay").code()).isZero();
            job.run();
        }
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 7 z", "b 2 8 null");
        assertThat(job.command("unmatched").out()).contains("no_match").doesNotContain("bad_record");
    }

    @ParameterizedTest
    @CsvSource({"stations, a 1 one;a 1 two", "others, a 1 three"})
    void aReadingThatWaitsTwiceAtAJoinThatIsRemovedGivesEachRowOnce(String table, String rows) {
        job.merge("on: station");
        List.of("zones", "others").forEach(topic -> job.create(topic, 1));
        String first = "merge: {table: {<%s: station:string zone:string>}, on: station, validate: '1:m'}";
        job.define(
                READINGS,
                first.formatted("stations"),
                "merge: {table: {<zones: zone:string frost:int>}, on: zone, wait: 1h, placement: broadcast}");
        job.put(0, "1", "'a', 'one'");
        job.put(0, "2", "'a', 'two'");
        Formats formats = new Formats(Map.of());
        try (JobRun run = JobRun.start(
                Plan.read(job.file(), formats), formats, job.cluster, JobRun.Options.continuous(job.stateDir()))) {
            job.send("readings", "'a', 1");
            OnBroker.until(() -> run.metrics().waiting().sum() == 2);
        }
        job.define(READINGS, first.formatted(table));
        job.send(table, "'" + (table.equals("others") ? "a" : "b") + "', 'three'");
        reset();
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder(rows.split(";"));
        assertThat(job.letters()).isEmpty();
    }

    @Test
    void aPartitionThatComesBackIsReadFromItsStart() {
        job.merge("on: station");
        job.put(0, "a", "'a', 'z'");
        job.send(Stream.of(job.record("readings", 2, null, null, "'a', 1")));
        job.run();
        job.cluster.topics().delete(List.of(job.topic("readings")));
        job.create("readings", 1);
        reset();
        job.cluster.await(job.cluster
                .admin()
                .createPartitions(Map.of(job.topic("readings"), NewPartitions.increaseTo(3)))
                .all());
        try (TopicWriter writer = new TopicWriter(job.cluster)) {
            writer.write(job.record("readings", 2, null, null, "'a', 2"));
        }
        reset();
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "a 2 z");
    }
}
