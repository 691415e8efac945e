package dev.kmerge.unmatched;

import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.Shape;
import dev.kmerge.join.DeadLetter;
import dev.kmerge.join.Indexer;
import dev.kmerge.join.Origin;
import dev.kmerge.join.Outlet;
import dev.kmerge.join.Parcel;
import dev.kmerge.join.Pipeline;
import dev.kmerge.join.SortedStore;
import dev.kmerge.join.Table;
import dev.kmerge.join.TableReader;
import dev.kmerge.join.Tally;
import dev.kmerge.join.Task;
import dev.kmerge.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The whole job as one task that writes nothing: it is given the tables, and tells what would become of a reading. */
final class Rehearsal implements AutoCloseable {
    /** What Kafka, a registry's frame and the source header add to a replayed row, at most. */
    private static final int ROW_OVERHEAD = 150;

    private final Plan plan;
    private final Formats formats;
    private final int largestRow;
    private final RowEncoder encoder;
    private final Outlet outlet = new Loop();
    private final Tally tally;
    private final ScratchStore identities = new ScratchStore();
    private final Indexer indexer;
    private final List<TableReader> readers = new ArrayList<>();
    private final List<TableCopy> tables;
    private final Queue<byte[]> changes = new ArrayDeque<>();
    private final List<DeadLetter> letters = new ArrayList<>();
    private @Nullable Pipeline pipeline;

    /** @param largestRow the output's {@code max.message.bytes} */
    Rehearsal(Plan plan, Formats formats, int largestRow) {
        this.plan = plan;
        this.formats = formats;
        this.largestRow = largestRow;
        encoder = formats.trialEncoder(plan.job().output());
        tally = new Tally(plan.job());
        indexer = new Indexer(plan, formats, 0, identities, outlet);
        tables = plan.joins().stream().map(TableCopy::new).toList();
        for (int join = 0; join < tables.size(); join++) {
            readers.add(new TableReader(plan, join, formats, outlet, tally));
        }
    }

    TableCopy table(int join) {
        return tables.get(join);
    }

    /** Takes a record of a table topic. */
    void learn(Origin record) {
        for (int join = 0; join < readers.size(); join++) {
            if (plan.joins().get(join).spec().table().topic().equals(record.topic())) {
                readers.get(join).accept(record);
                readers.get(join).flush();
            }
        }
        while (!changes.isEmpty()) {
            indexer.receive(changes.remove());
        }
        letters.clear();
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
        public boolean row(Origin origin, Shape shape, Output row, boolean isTraced) {
            int around = ROW_OVERHEAD + origin.topic().length() + origin.sizeWithoutValue();
            return around + encoder.encode(shape, row).length <= largestRow;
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
            changes.add(pack);
        }

        @Override
        public void index(int join, int partition, byte[] id, byte @Nullable [] stored) {
            tables.get(join).put(id, stored);
        }
    }
}
