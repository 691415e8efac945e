package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.report.UnmatchedKey;
import dev.kmerge.unmatched.report.UnmatchedKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

class RepairIT {
    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;
    private RepairJob job;

    @BeforeAll
    static void start() {
        broker = EmbeddedBroker.start(0, folder.resolve("kafka"));
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @BeforeEach
    void open(TestInfo test) throws IOException {
        job = new RepairJob(folder, test.getTestMethod().orElseThrow().getName(), broker.address());
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void theReportFollowsTheTableAndTheReplays() throws IOException {
        job.define("how: inner, validate: 'm:1'");
        assertThat(job.report()).isEmpty();
        assertThat(job.replay()).contains("Nothing to replay");
        job.row("station", "coast");
        job.row("station", "twin");
        job.send("station", "other", "{'station':'twin'}");
        job.send("station", "broken", "{");
        List<String> stations = List.of("ridge", "ridge", "ridge", "coast ", "coast ", "twin");
        IntStream.range(0, 6).forEach(i -> job.reading(i, stations.get(i), ""));
        assertThat(job.run().err()).contains("`kmerge unmatched`");
        job.send("dead", "stray", "not a letter");
        assertThat(job.report())
                .startsWith("ridge|no_match|3|null|false", "coast |no_match|2|coast|false")
                .contains("twin|duplicate_key|1|null|false", "null|bad_record|1|null|false");
        Outcome table = job.kmerge("unmatched");
        assertThat(table.lines().get(2)).contains("\"coast \"", "did you mean coast?");
        assertThat(table.err()).contains("7 dead letters under 4 keys", "Passed over 1 record");
        assertThat(job.report("--since", "0s")).isEmpty();

        Formats formats = new Formats(Map.of());
        Plan plan = Plan.read(job.file, formats);
        try (UnmatchedKeys keys = new UnmatchedKeys(plan, formats, job.cluster, null, UnmatchedKeys.BESIDE_A_JOIN);
                UnmatchedKeys cramped = new UnmatchedKeys(plan, formats, job.cluster, null, 4)) {
            assertThat(cramped.snapshot(9).keys()).hasSize(1);
            assertThat(cramped.snapshot(9).totals().unlisted()).isBetween(4L, 6L);
            assertThat(keys.snapshot(1).keys())
                    .extracting(UnmatchedKey::sample, UnmatchedKey::resolvable)
                    .containsExactly(tuple("{\"n\":\"0\",\"station\":\"ridge\",\"owner\":\"\"}", false));
            job.row("station", "ridge");
            job.send("station", "other", null);
            assertThat(job.replay("--dry-run")).contains("Would queue 4 readings (ridge: 3, twin: 1)");
            assertThat(job.replay("--since", "0s")).contains("Nothing to replay");
            assertThat(keys.snapshot(1).keys().get(0).resolvable()).isTrue();
            assertThat(job.replay("--key", "ridge")).contains("Queued 3 readings");
            assertThat(keys.snapshot(9).keys())
                    .extracting(UnmatchedKey::key)
                    .doesNotContain("ridge")
                    .hasSize(3);
        }
        assertThat(job.replay())
                .contains(
                        "Queued 1 reading (twin: 1)",
                        "Still unmatched: 2 readings (\"coast \": 2)",
                        "Skipped 1 record");
        job.run();
        assertThat(job.numbersOfRowsWith("ridge")).containsExactly(0, 1, 2);
        assertThat(job.numbersOfRowsWith("twin")).containsExactly(5);
        assertThat(job.records("out"))
                .allSatisfy(row ->
                        assertThat(row.headers().lastHeader("trace").value()).isEqualTo(row.key()));

        job.define("how: inner, validate: 'm:1', normalize: trim");
        assertThat(job.report()).contains("coast |no_match|2|coast|true");
        assertThat(job.kmerge("replay").failure(1)).contains("kmerge reset");
        assertThat(job.kmerge("reset", "--from-start").lines()).isEmpty();
        assertThat(job.report()).containsExactly("null|bad_record|1|null|false");
        assertThat(job.replay()).contains("Nothing to replay");
    }

    @Test
    void aChainNeverRepeatsAMatchedRow() throws IOException {
        job.define("how: left", "how: left");
        job.send("station", "coast", "{'station':'coast','zone':'low'}");
        job.reading(0, "ridge", "ann");
        job.reading(1, "coast", "ann");
        job.reading(2, "ridge", "bob");
        job.run();
        job.send("station", "ridge", "{'station':'ridge','zone':'high'}");
        job.send("owner", "ann", "{'owner':'ann','phone':'555'}");
        assertThat(job.kmerge("replay", "--key", "ann").failure(1))
                .contains("Queued 1 reading", "Refused 1 reading (ann: 1): 'station' may have given", "many_to_one");
        job.define("how: left, validate: 'm:1'", "how: left");
        assertThat(job.replay()).contains("Queued 2 readings");
        job.run();
        assertThat(job.numbersOfRowsWith("555")).containsExactlyInAnyOrder(0, 1);
        assertThat(job.numbersOfRowsWith("high")).containsExactlyInAnyOrder(0, 2);
        assertThat(job.report()).containsExactly("bob|no_match|1|null|false");
        assertThat(job.replay()).contains("Nothing to replay", "Still unmatched: 1 reading");
    }

    @Test
    void repeatedReadingsAndLargeRowsAreLeftAlone() throws IOException {
        job.define("validate: '1:m'");
        job.cluster
                .topics()
                .createMissing(List.of(
                        new NewTopic(job.topic("out"), 1, (short) 1).configs(Map.of("max.message.bytes", "2000"))));
        job.row("station", "coast");
        job.send("station", "ridge", "{'station':'ridge','zone':'" + "x".repeat(3000) + "'}");
        job.reading(0, "coast", "");
        job.reading(1, "coast", "");
        job.reading(2, "ridge", "");
        job.run();
        assertThat(job.report())
                .containsExactlyInAnyOrder("coast|duplicate_key|1|null|false", "ridge|too_large|1|null|false");
        job.row("station", "ridge");
        assertThat(job.kmerge("replay").failure(1))
                .contains("Skipped 1 record (coast: 1): an earlier reading", "Refused 1 reading (ridge: 1)");
        assertThat(job.records("kmerge-replayed")).isEmpty();
    }

    @Test
    void killedAndConcurrentReplaysJoinEachReadingOnce() throws Exception {
        int count = 70_000;
        job.define("how: inner");
        IntStream.range(0, count).forEach(i -> job.reading(i, "s" + i % 7, ""));
        job.run();
        IntStream.range(0, 7).forEach(i -> job.row("station", "s" + i));
        job.flush();

        Process killed = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "replay",
                        job.file.toString(),
                        "--bootstrap-server",
                        broker.address())
                .start();
        try {
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofMillis(2))
                    .until(() -> {
                        long committed = replayLogEnd(IsolationLevel.READ_COMMITTED);
                        return committed > 0 && replayLogEnd(IsolationLevel.READ_UNCOMMITTED) > committed;
                    });
        } finally {
            killed.destroyForcibly().waitFor();
        }

        ExecutorService threads = Executors.newCachedThreadPool();
        for (Future<String> replay : threads.invokeAll(Collections.<Callable<String>>nCopies(3, job::replay))) {
            assertThat(replay.get()).containsAnyOf("Queued", "Nothing to replay");
        }
        threads.shutdown();
        job.run();
        assertThat(job.numbersOfRowsWith("").stream().sorted().toList())
                .isEqualTo(IntStream.range(0, count).boxed().toList());
        assertThat(job.numbersOfRowsWith("s3")).isSorted();
        assertThat(job.report()).isEmpty();
    }

    private long replayLogEnd(IsolationLevel isolation) {
        TopicPartition replayLog = new TopicPartition(job.topic("kmerge-replayed"), 0);
        return job.cluster
                .topics()
                .offsets(List.of(replayLog), OffsetSpec.latest(), isolation)
                .getOrDefault(replayLog, 0L);
    }
}
