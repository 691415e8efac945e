package dev.kmerge.trials;

import com.google.common.base.Splitter;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever befalls the copies, the broker and the registry, the output and the dead letters are those of the reference.
 * For a long run: {@code mvn -Dquick test -Dtest=ChaosIT -Djobs=all -Dfaults=30 -Dseed=7}.
 */
class ChaosIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int FAULTS = Integer.getInteger("faults", 4);

    /** How many faults first wait until the job is at work again. */
    private static final int AT_WORK_PERCENT = Integer.getInteger("atWork", 67);

    static Stream<ChaosJob> jobs() {
        String names = System.getProperty("jobs", "CHAIN");
        return names.equals("all")
                ? Stream.of(ChaosJob.values())
                : Splitter.on(',').splitToStream(names).map(ChaosJob::valueOf);
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void eachReadingComesOutExactlyOnce(ChaosJob job, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        Random random = new Random(SEED * ChaosJob.values().length + job.ordinal());
        Multiset<String> done = TreeMultiset.create();
        List<Chaos.Fault> deck = new ArrayList<>();
        int atWork = 0;
        try (Rig rig = new Rig(folder, Rig.LIGHT);
                Chaos chaos = new Chaos(rig, job, random.nextLong())) {
            while (done.size() < FAULTS) {
                if (deck.isEmpty()) {
                    Stream.of(Chaos.Fault.values())
                            .filter(fault -> fault.canBefall(job))
                            .forEach(deck::add);
                    Collections.shuffle(deck, random);
                    if (done.isEmpty()) { // so that the shortest run has one too
                        Collections.swap(deck, 0, deck.indexOf(Chaos.Fault.BROKER_CRASH));
                    }
                }
                if (done.isEmpty() || random.nextInt(100) < AT_WORK_PERCENT) { // the others hit a start or a rebalance
                    chaos.awaitWork();
                    atWork++;
                }
                String fault = chaos.inflict(deck.remove(0));
                done.add(fault);
                Rig.report("%s: fault %d, %s", job, done.size(), fault);
            }
            int records = chaos.verify();
            Rig.report(
                    "%s, seed %d: %,d records right after %d faults, %d of them with work under way: %s",
                    job, SEED, records, done.size(), atWork, done);
        }
    }
}
