package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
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
        ADD_OR_REMOVE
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
    private final List<Tail> tails;

    Chaos(Rig rig, ChaosJob job, long seed) throws Exception {
        this.rig = rig;
        this.job = job;
        random = new Random(seed);
        job.define(rig);
        feed = new Feed(rig, job, seed);
        start(1);
        copies.put(0, rig.loadedCopy(0));
        tails = List.of(
                new Tail(rig, "out", record -> {
                    JsonNode row = Reference.parse(record);
                    lines.add(Reference.lineOfRow(row));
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
                    && rig.progress.behind(ends) == 0;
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
