package dev.kmerge.join.index;

import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;

/** Indexes a job's tables on one thread, by the job's own rules. Every call returns with its changes applied. */
public final class LocalIndexer {
    private final Plan plan;
    private final List<TableReader> readers = new ArrayList<>();
    private final Indexer indexer;
    private final Queue<byte[]> changes = new ArrayDeque<>();
    private final List<DeadLetter> letters = new ArrayList<>();

    /**
     * @param identities where the indexer remembers each row's past
     * @param largestRow the most bytes that a stored row may take
     */
    public LocalIndexer(Plan plan, Formats formats, SortedStore identities, IndexWriter indexes, int largestRow) {
        this.plan = plan;
        ChangeCollector collector = new Loop(largestRow);
        JobMetrics metrics = new JobMetrics(plan.job());
        indexer = new Indexer(plan, formats, 0, identities, collector, indexes);
        plan.joins().forEach(_ -> readers.add(new TableReader(plan, readers.size(), formats, collector, metrics)));
    }

    /** Takes a record for every join that reads its topic. */
    public void accept(SourceRecord record) {
        for (int join = 0; join < readers.size(); join++) {
            if (plan.joins().get(join).spec().table().topic().equals(record.topic())) {
                accept(join, record);
            }
        }
    }

    /** Takes a record of one join's table, and returns its dead letter if it has one. */
    public Optional<DeadLetter> accept(int join, SourceRecord record) {
        return apply(join, reader -> reader.accept(record));
    }

    /** Takes a row that an index has stored, and returns its dead letter if this join cannot hold it. */
    public Optional<DeadLetter> restore(int join, byte[] stored) {
        return apply(join, reader -> reader.restore(stored));
    }

    /**
     * Takes a deletion that an indexer knew of.
     *
     * @param hasSameIdentity whether this join identifies rows as that indexer did
     */
    public void restore(int join, TableChange deletion, boolean hasSameIdentity) {
        apply(join, reader -> reader.restore(deletion, hasSameIdentity));
    }

    /** The id that a stored row has in this join's index; empty where it cannot be read. */
    public Optional<byte[]> idOf(int join, byte[] stored) {
        return readers.get(join).idOf(stored);
    }

    private Optional<DeadLetter> apply(int join, Consumer<TableReader> read) {
        letters.clear();
        read.accept(readers.get(join));
        readers.get(join).flush();
        while (!changes.isEmpty()) {
            indexer.receive(changes.remove());
        }
        return letters.isEmpty() ? Optional.empty() : Optional.of(letters.getFirst());
    }

    private final class Loop implements ChangeCollector {
        private final int largestRow;

        Loop(int largestRow) {
            this.largestRow = largestRow;
        }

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
            return largestRow;
        }

        @Override
        public void deadLetter(DeadLetter letter) {
            letters.add(letter);
        }

        @Override
        public void change(int partition, byte[] pack) {
            changes.add(pack);
        }
    }
}
