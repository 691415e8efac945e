package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.admin.TopicWriter;
import dev.kmerge.api.Kmerge;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.run.JobRun;
import dev.kmerge.testing.Ageing;
import dev.kmerge.unmatched.letters.Letter;
import dev.kmerge.unmatched.letters.ReplayLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What time does to a job: offsets and records expire, tombstones are compacted, and copies return with old disks. */
class AgeingIT extends BrokerBacked {
    private void read(int partition, String... rows) {
        job.send(Stream.of(rows).map(row -> job.record("readings", partition, null, null, row)));
    }

    @Test
    void expiredOffsetsRepeatNothing() {
        job.merge("on: station, how: outer");
        job.send("stations", "'a', 'z'", "'silent', 'z'");
        job.send("readings", "'a', 1", "'b', 2");
        job.run();
        Ageing.expireOffsets(job.cluster, job.name);
        job.send("readings", "'a', 3");
        job.run();
        Ageing.expireOffsets(job.cluster, job.name);
        assertThat(job.command("reset").lines()).isEmpty();
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "b 2 null", "silent null z", "a 3 z");
        assertThat(job.letters()).hasSize(1);
    }

    @Test
    void eachGapInTheStreamGivesOneLetterEvenInAPartitionThatWasNeverRead() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        read(2, "'a', -1");
        job.expire("readings"); // before the first start, so nothing that the job has missed
        read(0, "'a', 0");
        job.run();
        read(0, "'a', 1", "'a', 2", "'a', 3");
        read(1, "'a', 4");
        job.expire("readings");
        read(0, "'a', 5");
        job.run();
        job.run();
        assertThat(job.rows()).containsExactly("a 0 z", "a 5 z");
        assertThat(job.letters())
                .allMatch(letter ->
                        letter.reason() == Reason.BAD_RECORD && letter.origin().value() == null)
                .extracting(letter -> letter.origin().partition() + "/"
                        + letter.origin().offset() + " " + letter.detail().replaceFirst(" of this.*", ""))
                .containsExactlyInAnyOrder("0/1 Retention deleted 3 offsets", "1/0 Retention deleted 1 offset");
    }

    @Test
    void aGapInATableStopsTheJobUntilItIsAcceptedAndAResetDoesNotHideIt() {
        job.merge("on: station");
        job.put(0, "a", "'a', 'old'");
        job.run();
        job.put(0, "a", "'a', 'new'");
        job.expire("stations");
        job.send("readings", "'a', 1");
        assertThat(job.command("reset").lines()).isEmpty();
        assertThat(job.command("run").failure(1)).contains("offsets 1 to 1 of partition 0", "--accept-table-gaps");
        assertThat(job.rows()).isEmpty();
        assertThat(job.command("run", "--accept-table-gaps").lines()).isEmpty();
        job.run();
        assertThat(job.rows()).containsExactly("a 1 old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitioned", "broadcast"})
    void aRowGoesWhoseTombstoneWasCompactedAwayUnread(String placement) {
        job.merge("on: station, how: left, placement: " + placement);
        job.put(0, "expired", "'expired', 'z'");
        job.run();
        job.expire("stations");
        job.configure("stations", Ageing.COMPACTED_AT_ONCE);
        job.put(0, "gone", "'gone', 'z'");
        job.put(0, "kept", "'kept', 'z'");
        job.run();
        job.put(0, "gone", null);
        OnBroker.until(() -> {
            job.put(0, "busy", "'busy', 'z'");
            return !Ageing.hasKey(job.cluster, job.topic("stations"), "gone");
        });
        job.configure("stations", Map.of("delete.retention.ms", "86400000"));
        job.send("readings", "'gone', 1", "'kept', 2", "'expired', 3");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("gone 1 null", "kept 2 z", "expired 3 z");
    }

    @Test
    void aDiskThatIsOlderThanTheTombstonesIsNotUsed(@TempDir Path aside) throws IOException {
        job.merge("on: station, how: left, wait: 1h");
        job.put(0, "a", "'a', 'z'");
        try (Kmerge _ = job.start()) {
            read(0, "'late', 1", "'a', 2");
            OnBroker.until(() -> !job.rows().isEmpty());
        }
        Files.move(job.stateDir(), aside.resolve("old"));
        job.put(0, "a", null);
        job.put(0, "late", "'late', 'z'");
        List<String> compacted = List.of(job.topics().index(0), job.topics().changelog(JobTopics.HELD_STORE));
        job.run();
        compacted.forEach(topic -> Ageing.configure(job.cluster, topic, Ageing.COMPACTED_AT_ONCE));
        try (Kmerge _ = job.start()) {
            OnBroker.until(() -> {
                // Only a segment that has been closed is compacted.
                Stream.of("b", "c", "d", "e", "f").forEach(key -> job.put(0, key, "'" + key + "', 'z'"));
                List<Object> tombstones = new ArrayList<>();
                TopicReader.readAll(
                        job.cluster,
                        compacted.getFirst(),
                        entry -> Optional.of(entry)
                                .filter(_ -> entry.value() == null)
                                .ifPresent(tombstones::add));
                return tombstones.isEmpty();
            });
        }
        Files.move(job.stateDir(), aside.resolve("new"));
        Files.move(aside.resolve("old"), job.stateDir());
        read(0, "'a', 3");
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 2 z", "late 1 z", "a 3 null");
    }

    @Test
    void aRunningCopyWhoseStateHasAgedRestoresItAndGoesOn() throws IOException {
        job.merge("on: station, placement: broadcast");
        job.put(0, "a", "'a', 'z'");
        try (Kmerge copy = job.start()) {
            Path mark = filesOfState(file -> file.endsWith("global/in-step")).getFirst();
            Path witness = Files.createFile(mark.resolveSibling("witness"));
            OnBroker.until(() -> {
                if (Files.exists(witness)) {
                    Files.setLastModifiedTime(mark, FileTime.fromMillis(0));
                }
                return !Files.exists(witness);
            });
            job.send("readings", "'a', 1");
            OnBroker.until(() -> !job.rows().isEmpty());
            assertThat(copy.isLive()).isTrue();
        }
        assertThat(job.rows()).containsExactly("a 1 z");
    }

    @Test
    void anOpenTransactionOnTheTableKeepsReadingsWaitingAndTheMonitorSaysWhy() {
        job.merge("on: station, how: left, wait: 100ms");
        job.put(0, "a", "'a', 'old'");
        Formats formats = new Formats(Map.of());
        try (JobRun run = JobRun.start(
                        Plan.read(job.file(), formats),
                        formats,
                        job.cluster,
                        JobRun.Options.continuous(job.stateDir()));
                Producer<byte[], byte[]> other = job.cluster.producer(Map.of("transactional.id", job.name + "other"))) {
            OnBroker.until(run::isReady);
            other.initTransactions();
            other.beginTransaction();
            job.cluster.await(other.send(job.record("stations", 0, null, "x", "'x', 'aborted'")));
            job.put(0, "a", "'a', 'new'");
            job.put(0, "b", "'b', 'z'");
            job.send("readings", "'b', 1");
            OnBroker.until(() -> run.obstacle() != null);
            assertThat(run.obstacle()).contains("open transaction", "partition 0", "offset 1");
            job.send("readings", "'a', 2");
            other.abortTransaction();
            OnBroker.until(() -> job.rows().size() == 2 && run.obstacle() == null);
        }
        assertThat(job.rows()).containsExactlyInAnyOrder("b 1 z", "a 2 new");
    }

    @Test
    void anUpdateInATablesNewPartitionHasEffectWithinASecond() throws InterruptedException {
        job.merge("on: station");
        job.put(0, "a", "'a', 'old'");
        try (Kmerge _ = job.start()) {
            job.cluster.await(job.cluster
                    .admin()
                    .createPartitions(Map.of(job.topic("stations"), NewPartitions.increaseTo(4)))
                    .all());
            try (TopicWriter writer = new TopicWriter(job.cluster)) {
                writer.write(job.record("stations", 3, null, "a", "'a', 'new'"));
            }
            Thread.sleep(1001); // the rule's own second
            job.send("readings", "'a', 1");
            OnBroker.until(() -> !job.rows().isEmpty());
        }
        assertThat(job.rows()).containsExactly("a 1 new");
    }

    @Test
    void nothingIsCommittedFromAStreamThatIsMadeAgainUnderTheJob() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        try (Kmerge copy = job.start()) {
            job.cluster.topics().delete(List.of(job.topic("readings")));
            job.create("readings", 3);
            job.send("readings", "'a', 1", "'a', 2");
            assertThatThrownBy(() -> copy.watch(Duration.ofMinutes(1))).isInstanceOf(Failure.class);
        }
        assertThat(job.rows()).isEmpty();
        OnBroker.until(() -> job.command("reset").code() == 0);
        job.run();
        assertThat(job.rows()).containsExactlyInAnyOrder("a 1 z", "a 2 z");
    }

    @Test
    void aStoreIsOnDiskByTheTimeThatItsMarkSays() throws IOException {
        job.merge("on: station");
        job.send("stations", "'a', 'z'", "'b', 'z'", "'c', 'z'");
        try (Kmerge _ = job.start()) {
            List<Path> marks = filesOfState(file -> file.endsWith("in-step"));
            assertThat(filesOfState(file -> file.toString().endsWith(".sst"))).isEmpty();
            FileTime earlier = FileTime.from(Instant.now().minus(Duration.ofHours(2)));
            for (Path mark : marks) {
                Files.setLastModifiedTime(mark, earlier);
            }
            for (Path mark : marks) {
                OnBroker.until(() -> Files.getLastModifiedTime(mark)
                        .toInstant()
                        .isAfter(Instant.now().minus(Duration.ofHours(1))));
            }
            assertThat(filesOfState(file -> file.toString().endsWith(".sst")))
                    .extracting(file -> file.getParent().getFileName().toString())
                    .contains("kmerge-index-1", "kmerge-rows");
        }
    }

    private List<Path> filesOfState(Predicate<Path> isWanted) throws IOException {
        try (Stream<Path> files = Files.walk(job.stateDir())) {
            return files.filter(isWanted).toList();
        }
    }

    @Test
    void withoutTopicIdsALetterOfANewTopicIsNotTakenForOneThatWasReplayed() {
        job.merge("on: station");
        job.run();
        try (ReplayLog log = new ReplayLog(job.topics().job(), job.cluster, Uuid.ZERO_UUID)) {
            job.send(Stream.of(log.entryFor(new Letter(0, 5, 1000, null))));
            log.catchUp(IsolationLevel.READ_COMMITTED);
            assertThat(log.has(0, 5, 1000)).isTrue();
            assertThat(log.has(0, 5, 2000)).isFalse();
        }
    }
}
