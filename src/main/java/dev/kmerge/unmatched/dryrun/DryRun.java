package dev.kmerge.unmatched.dryrun;

import dev.kmerge.admin.TopicLimits;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.index.LocalIndexer;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.operator.JoinChain;
import dev.kmerge.join.operator.JoinContext;
import dev.kmerge.join.operator.RecordCollector;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.store.ScratchStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The whole job as one task that writes nothing: it is given the tables, and tells what would become of a reading. */
public final class DryRun implements AutoCloseable {
    /** What Kafka, a registry's frame and the source header add to a replayed row, at most. */
    private static final int ROW_OVERHEAD = 150;

    private final Plan plan;
    private final Formats formats;
    private final TopicLimits output;
    private final RowEncoder encoder;
    private final RecordCollector collector = new Loop();
    private final JobMetrics metrics;
    private final ScratchStore identities = new ScratchStore();
    private final LocalIndexer indexer;
    private final List<TableCopy> tables;

    private final List<DeadLetter> letters = new ArrayList<>();
    private @Nullable JoinChain chain;

    DryRun(Plan plan, Formats formats, TopicLimits output) {
        this.plan = plan;
        this.formats = formats;
        this.output = output;
        encoder = formats.trialEncoder(plan.job().output());
        metrics = new JobMetrics(plan.job());
        tables = plan.joins().stream().map(TableCopy::new).toList();
        indexer = new LocalIndexer(plan, formats, identities, collector, Integer.MAX_VALUE);
    }

    public TableCopy table(int join) {
        return tables.get(join);
    }

    /** What takes the tables' rows. */
    LocalIndexer indexer() {
        return indexer;
    }

    /** How far the reading would come now. */
    public JoinOutcome attempt(SourceRecord reading) {
        if (chain == null) {
            List<Table> all = tables.stream().map(TableCopy::table).toList();
            chain = new JoinChain(new JoinContext(plan, formats, 0, new Forgetful(), all, collector, metrics, true));
        }
        letters.clear();
        chain.begin(0);
        chain.accept(reading, PendingRecord.Arrival.REPLAYED);
        chain.end();
        if (chain.isBehind()) {
            chain = null; // it has put off some of a very great many rows, and the others must speak for them
        }
        return JoinOutcome.of(plan, letters);
    }

    @Override
    public void close() {
        identities.close();
        tables.forEach(TableCopy::close);
    }

    /** Keeps one attempt from bearing on the next. */
    private static final class Forgetful implements SortedStore {
        @Override
        public byte @Nullable [] get(byte[] key) {
            return null;
        }

        @Override
        public void put(byte[] key, byte @Nullable [] value) {}

        @Override
        public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {}
    }

    private final class Loop implements RecordCollector {
        @Override
        public int partitions() {
            return 1;
        }

        @Override
        public int homeOf(byte[] key) {
            return 0;
        }

        @Override
        public int largestInternal() {
            return Integer.MAX_VALUE;
        }

        @Override
        public @Nullable String refusal(SourceRecord origin) {
            return output.refusal(origin, System.currentTimeMillis());
        }

        @Override
        public boolean row(SourceRecord origin, RowSchema rowSchema, Output row, boolean isTraced) {
            int around = ROW_OVERHEAD + origin.topic().length() + origin.sizeWithoutValue();
            return around + encoder.encode(rowSchema, row).length <= output.largestRecord();
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            letters.add(letter);
        }

        @Override
        public void repartition(int partition, byte[] pack) {
            throw new IllegalStateException("One task has every key.");
        }

        @Override
        public void change(int partition, byte[] pack) {
            throw new IllegalStateException("A rehearsal drops no versions.");
        }

        @Override
        public void index(int join, int partition, byte[] id, byte @Nullable [] stored) {
            tables.get(join).put(id, stored);
        }
    }
}
