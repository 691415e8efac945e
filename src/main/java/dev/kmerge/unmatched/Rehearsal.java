package dev.kmerge.unmatched;

import dev.kmerge.admin.TopicLimits;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.Shape;
import dev.kmerge.join.DeadLetter;
import dev.kmerge.join.LocalIndexer;
import dev.kmerge.join.Origin;
import dev.kmerge.join.Outlet;
import dev.kmerge.join.Parcel;
import dev.kmerge.join.Pipeline;
import dev.kmerge.join.SortedStore;
import dev.kmerge.join.Table;
import dev.kmerge.join.Tally;
import dev.kmerge.join.Task;
import dev.kmerge.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The whole job as one task that writes nothing: it is given the tables, and tells what would become of a reading. */
final class Rehearsal implements AutoCloseable {
    /** What Kafka, a registry's frame and the source header add to a replayed row, at most. */
    private static final int ROW_OVERHEAD = 150;

    private final Plan plan;
    private final Formats formats;
    private final TopicLimits output;
    private final RowEncoder encoder;
    private final Outlet outlet = new Loop();
    private final Tally tally;
    private final ScratchStore identities = new ScratchStore();
    private final LocalIndexer indexer;
    private final List<TableCopy> tables;

    private final List<DeadLetter> letters = new ArrayList<>();
    private @Nullable Pipeline pipeline;

    Rehearsal(Plan plan, Formats formats, TopicLimits output) {
        this.plan = plan;
        this.formats = formats;
        this.output = output;
        encoder = formats.trialEncoder(plan.job().output());
        tally = new Tally(plan.job());
        tables = plan.joins().stream().map(TableCopy::new).toList();
        indexer = new LocalIndexer(plan, formats, identities, outlet, Integer.MAX_VALUE);
    }

    TableCopy table(int join) {
        return tables.get(join);
    }

    /** What takes the tables' rows. */
    LocalIndexer indexer() {
        return indexer;
    }

    /** How far the reading would come now. */
    Passage attempt(Origin reading) {
        if (pipeline == null) {
            List<Table> all = tables.stream().map(TableCopy::table).toList();
            pipeline = new Pipeline(new Task(plan, formats, 0, new Forgetful(), all, outlet, tally, true));
        }
        letters.clear();
        pipeline.begin(0);
        pipeline.accept(reading, Parcel.Arrival.REPLAYED);
        pipeline.end();
        if (pipeline.isBehind()) {
            pipeline = null; // it has put off some of a very great many rows, and the others must speak for them
        }
        return Passage.of(plan, letters);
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

    private final class Loop implements Outlet {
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
        public @Nullable String refusal(Origin origin) {
            return output.refusal(origin, System.currentTimeMillis());
        }

        @Override
        public boolean row(Origin origin, Shape shape, Output row, boolean isTraced) {
            int around = ROW_OVERHEAD + origin.topic().length() + origin.sizeWithoutValue();
            return around + encoder.encode(shape, row).length <= output.largestRecord();
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            letters.add(letter);
        }

        @Override
        public void handOver(int partition, byte[] pack) {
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
