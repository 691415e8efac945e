package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.kmerge.testing.Ageing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;

/** One job under load, and the faults that befall it. */
final class Chaos implements AutoCloseable {
    /** What can happen. */
    enum Fault {
        KILL,
        LOST_STATE,
        FREEZE,
        BROKER_CRASH,
        REGISTRY_OUTAGE,
        ADD_OR_REMOVE,
        OFFSETS_EXPIRE,
        TOMBSTONE_COMPACTED,
        STALE_DISK,
        OPEN_TRANSACTION,
        RESET;

        boolean canBefall(ChaosJob job) {
            return switch (this) {
                case REGISTRY_OUTAGE -> job.usesRegistry();
                case TOMBSTONE_COMPACTED -> job.steps.getFirst().table() == Topic.STATIONS;
                default -> true;
            };
        }
    }

    /** Longer than the session, and than a transaction may stay open. */
    private static final int FROZEN_MS = 11_000;
    /** So long after SIGTERM a copy may still be working itself. */
    private static final int LAST_COMMIT_MS = 500;

    private final Rig rig;
    private final ChaosJob job;
    private final Random random;
    private final Feed feed;
    private final NavigableMap<Integer, Jvm> copies = new TreeMap<>();
    private final Multiset<String> lines = ConcurrentHashMultiset.create();
    private final AtomicLongArray newestIds = new AtomicLongArray(Rig.PARTITIONS);
    private final Set<Long> joinedIds = ConcurrentHashMap.newKeySet();
    private final List<Tail> tails;

    Chaos(Rig rig, ChaosJob job, long seed) throws Exception {
        this.rig = rig;
        this.job = job;
        random = new Random(seed);
        job.define(rig);
        Ageing.configure(rig.cluster, Topic.STATIONS.toString(), Ageing.COMPACTED_AT_ONCE);
        // A disk that was put aside a few faults ago has then missed tombstones.
        rig.properties.addAll(List.of(
                "topic.delete.retention.ms=40000", "topic.segment.ms=5000", "topic.min.cleanable.dirty.ratio=0.2"));
        feed = new Feed(rig, job, seed);
        start(1);
        copies.put(0, rig.loadedCopy(0));
        tails = List.of(
                new Tail(rig, "out", record -> {
                    JsonNode row = Reference.parse(record);
                    lines.add(Reference.lineOfRow(row));
                    joinedIds.add(row.path("id").asLong());
                    newestIds.accumulateAndGet(
                            record.partition(), row.path("id").asLong(), Math::max);
                }),
                new Tail(rig, "out-unmatched", record -> lines.add(Reference.lineOfLetter(Reference.parse(record)))));
    }

    private void start(int copy) throws IOException {
        copies.put(copy, rig.startCopy(copy));
    }

    /** Returns once every task has committed readings that were fed after this call, and their rows come out. */
    void awaitWork() throws Exception {
        long id = feed.nextId();
        Map<TopicPartition, Long> ends = rig.streamEnds();
        Rig.await("work after reading " + id, () -> {
            superviseCopies();
            return IntStream.range(0, Rig.PARTITIONS).allMatch(partition -> newestIds.get(partition) > id)
                    && rig.groupOffsets.behind(ends) == 0;
        });
    }

    /** Stops a copy that is at work, and returns how long the other takes to do all the work. Then it is replaced. */
    Duration timeTakeOver(java.util.function.Consumer<Jvm> stop) throws Exception {
        for (Jvm copy : copies.values()) {
            copy.awaitSaying(Rig.LOADED);
        }
        awaitWork();
        Thread.sleep(3000 + random.nextInt(3000));
        int victim = random.nextInt(2);
        Jvm leaving = copies.remove(victim);
        Stopwatch time = Stopwatch.createStarted();
        stop.accept(leaving);
        Thread.sleep(LAST_COMMIT_MS);
        awaitWork();
        Duration taken = time.elapsed();
        leaving.process().waitFor();
        start(victim);
        return taken;
    }

    /** A copy may give up only where it starts during an outage, and is then started again. */
    private void superviseCopies() throws IOException {
        for (int copy : List.copyOf(copies.keySet())) {
            if (!copies.get(copy).process().isAlive()) {
                String said = copies.get(copy).said();
                assertThat(said).as("%s has ended", copies.get(copy).log()).doesNotContain(Rig.LOADING);
                Rig.report(
                        "%s: a start failed: %s",
                        job, Iterables.getLast(said.lines().toList(), ""));
                start(copy);
            }
        }
    }

    /** Returns what was done, in a word. */
    String inflict(Fault fault) throws Exception {
        superviseCopies();
        int victim = Iterables.get(copies.keySet(), random.nextInt(copies.size()));
        Thread.sleep(random.nextInt(1000));
        switch (fault) {
            case KILL, LOST_STATE -> {
                copies.get(victim).kill();
                if (fault == Fault.LOST_STATE && Files.exists(rig.stateDir(victim))) {
                    MoreFiles.deleteRecursively(rig.stateDir(victim), RecursiveDeleteOption.ALLOW_INSECURE);
                }
                start(victim);
            }
            case FREEZE -> {
                copies.get(victim).signal("STOP");
                Thread.sleep(FROZEN_MS + random.nextInt(4000));
                copies.get(victim).signal("CONT");
            }
            case BROKER_CRASH -> {
                rig.killBroker();
                rig.startBroker();
            }
            case REGISTRY_OUTAGE -> {
                rig.registry.failWith = 503;
                feed.changeSchemas();
                Thread.sleep(3000 + random.nextInt(10_000));
                rig.registry.failWith = 0;
            }
            case OFFSETS_EXPIRE -> expireOffsets();
            case TOMBSTONE_COMPACTED -> compactTombstone();
            case STALE_DISK -> {
                copies.get(victim).kill();
                swapDisk(victim);
                start(victim);
            }
            case OPEN_TRANSACTION -> holdTransactionOpen();
            case RESET -> reset();
            case ADD_OR_REMOVE -> {
                if (copies.size() == 2) {
                    start(Iterables.getOnlyElement(Sets.difference(Set.of(0, 1, 2), copies.keySet())));
                    return "ADDED";
                }
                Jvm leaving = copies.remove(victim);
                boolean hadStarted = leaving.said().contains(Rig.LOADED);
                int code = leaving.terminate();
                assertThat(hadStarted ? code : 0)
                        .as("the exit code of %s", leaving.log())
                        .isZero();
                return "REMOVED";
            }
        }
        return fault.name();
    }

    /** Half of the time the copies are only frozen, and come back to a group that no longer exists. */
    private void expireOffsets() throws Exception {
        if (random.nextBoolean()) {
            whileAllAreDown(() -> Ageing.expireOffsets(rig.cluster, Rig.JOB));
            return;
        }
        for (Jvm copy : copies.values()) {
            copy.signal("STOP");
        }
        Ageing.expireOffsets(rig.cluster, Rig.JOB);
        for (Jvm copy : copies.values()) {
            copy.signal("CONT");
        }
    }

    private void compactTombstone() throws Exception {
        String station = "gone" + feed.nextId();
        long reading = feed.addStation(station);
        Rig.await("the row of reading " + reading, () -> {
            superviseCopies();
            return joinedIds.contains(reading);
        });
        whileAllAreDown(() -> {
            feed.deleteStation(station);
            Rig.await(
                    "the compaction of " + station,
                    () -> !Ageing.hasKey(rig.cluster, Topic.STATIONS.toString(), station));
        });
    }

    /** Gives a stopped copy the disk that was put aside last time, and puts its own aside. */
    private void swapDisk(int copy) throws IOException {
        Path own = Files.createDirectories(rig.stateDir(copy));
        Path aside = Files.createDirectories(own.resolveSibling("state-aside"));
        Path moving = Files.move(own, own.resolveSibling("state-moving"));
        Files.move(aside, own);
        Files.move(moving, aside);
    }

    /** For longer than a reading waits, the rows that the feed writes are hidden behind it. */
    private void holdTransactionOpen() throws Exception {
        try (Producer<byte[], byte[]> other = rig.cluster.producer(Map.of("transactional.id", "upstream"))) {
            other.initTransactions();
            other.beginTransaction();
            for (ChaosJob.Step step : job.steps) {
                rig.cluster.await(other.send(step.table().record("aborted" + random.nextInt(10), new byte[1])));
            }
            Thread.sleep(3000 + random.nextInt(2000));
            other.abortTransaction();
        }
    }

    /** Retention first takes what the job has read of the tables that are not compacted. One reset in three is killed. */
    private void reset() throws Exception {
        whileAllAreDown(() -> {
            Rig.await("an empty group", () -> !rig.groupOffsets.hasMembers());
            Set<String> expiring = Set.of(Topic.CALIBRATIONS.toString(), Topic.REGIONS.toString());
            Ageing.expire(
                    rig.cluster,
                    Maps.filterKeys(rig.groupOffsets.committed(), partition -> expiring.contains(partition.topic())));
            if (random.nextInt(3) == 0) {
                Jvm cutShort = rig.command("reset");
                cutShort.process().waitFor(1500 + random.nextInt(3000), TimeUnit.MILLISECONDS);
                cutShort.kill();
            }
            Jvm reset = rig.command("reset");
            assertThat(reset.process().waitFor())
                    .as("the exit code of %s", reset.log())
                    .isZero();
        });
    }

    private interface Action {
        void run() throws Exception;
    }

    private void whileAllAreDown(Action action) throws Exception {
        boolean isCrash = random.nextBoolean();
        copies.values().stream().map(Jvm::process).forEach(isCrash ? Process::destroyForcibly : Process::destroy);
        for (Jvm copy : copies.values()) {
            copy.process().waitFor();
        }
        action.run();
        for (int copy : List.copyOf(copies.keySet())) {
            start(copy);
        }
    }

    /** Stops the feed, compares all that came out with the reference, and returns how many records that is. */
    int verify() throws Exception {
        Multiset<String> expected = feed.finish().join(job);
        Rig.comesTrue(() -> {
            superviseCopies();
            return tails.stream().mapToLong(Tail::count).sum() >= expected.size() && rig.unread() == 0;
        });
        Thread.sleep(4000); // for a repeated miss, which would come a whole wait later
        Multiset<String> missing = Multisets.difference(expected, lines);
        Multiset<String> surplus = Multisets.difference(lines, expected);
        assertThat(missing.size() + surplus.size())
                .as(
                        "%s: %d missing, such as %s; %d surplus, such as %s",
                        job,
                        missing.size(),
                        missing.stream().sorted().limit(10).toList(),
                        surplus.size(),
                        surplus.stream().sorted().limit(10).toList())
                .isZero();
        return expected.size();
    }

    @Override
    public void close() {
        feed.close();
        tails.forEach(Tail::close);
    }
}
