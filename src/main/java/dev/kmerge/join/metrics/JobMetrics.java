package dev.kmerge.join.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.DeadLetterWriter;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.plan.Side;
import dev.kmerge.spec.Job;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this copy of a job has done since it started. */
public final class JobMetrics {
    /** The counts of one join. */
    public static final class Counts {
        private final LongAdder[] rows = adders(Side.values().length);
        private final LongAdder[] misses = adders(Reason.values().length);
        private final LongAdder extraRows = new LongAdder();
        private final TableCount table = new TableCount();

        public LongAdder rows(Side side) {
            return rows[side.ordinal()];
        }

        public LongAdder misses(Reason reason) {
            return misses[reason.ordinal()];
        }

        /** Matched rows beyond the first of each reading. */
        public LongAdder extraRows() {
            return extraRows;
        }

        public TableCount table() {
            return table;
        }

        private static LongAdder[] adders(int count) {
            return Stream.generate(LongAdder::new).limit(count).toArray(LongAdder[]::new);
        }
    }

    private final LongAdder readings = new LongAdder();
    private final LongAdder waiting = new LongAdder();
    private final Map<String, Counts> byJoin = new LinkedHashMap<>();

    public JobMetrics(Job job) {
        job.joins().forEach(join -> byJoin.put(join.name(), new Counts()));
        byJoin.put("", new Counts());
    }

    /** Records read from the stream's topic. */
    public LongAdder readings() {
        return readings;
    }

    /** Readings that are held now. */
    public LongAdder waiting() {
        return waiting;
    }

    /** The counts of each join by its name, in order, and under the empty name those of records that reached none. */
    public Map<String, Counts> byJoin() {
        return Collections.unmodifiableMap(byJoin);
    }

    public Counts of(@Nullable String join) {
        return requireNonNull(byJoin.get(requireNonNullElse(join, "")));
    }

    /** Counts a dead letter and sends it. */
    public void report(DeadLetter letter, DeadLetterWriter writer) {
        of(letter.join()).misses(letter.reason()).increment();
        writer.deadLetter(letter);
    }
}
