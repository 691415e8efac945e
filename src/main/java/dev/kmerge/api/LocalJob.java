package dev.kmerge.api;

import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.index.Indexer;
import dev.kmerge.join.index.TableReader;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.operator.JoinChain;
import dev.kmerge.join.operator.JoinContext;
import dev.kmerge.join.operator.RecordCollector;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.Plan;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's tasks on the heap, with a queue in place of the internal topics. Every call returns with nothing in flight. */
final class LocalJob implements RecordCollector {
    private final Plan plan;
    private final Formats formats;
    private final int partitionCount;
    private final long cacheBytes;
    private final JobMetrics metrics;
    private final RowEncoder encoder;
    private final Queue<Runnable> inFlight = new ArrayDeque<>();
    private final List<Partition> partitions = new ArrayList<>();
    private final List<TableReader> readers = new ArrayList<>();
    private final List<byte[]> rows = new ArrayList<>();
    private final List<DeadLetter> letters = new ArrayList<>();
    private final List<JoinChain> chains = new ArrayList<>();
    private long now;

    private record Partition(SortedStore state, List<MemoryStore> indexes, Indexer indexer) {}

    LocalJob(Plan plan, Formats formats, int partitionCount, long cacheBytes) {
        this.plan = plan;
        this.formats = formats;
        this.cacheBytes = cacheBytes;
        this.partitionCount = partitionCount;
        metrics = new JobMetrics(plan.job());
        encoder = formats.encoder(plan.job().output());
        for (int partition = 0; partition < partitionCount; partition++) {
            List<MemoryStore> indexes =
                    Stream.generate(MemoryStore::new).limit(plan.joins().size()).toList();
            partitions.add(new Partition(
                    new MemoryStore(), indexes, new Indexer(plan, formats, partition, new MemoryStore(), this, this)));
        }
        plan.joins().forEach(join -> readers.add(new TableReader(plan, readers.size(), formats, this, metrics)));
        start();
    }

    /** Starts every task from what its stores hold. */
    void start() {
        chains.clear();
        for (Partition partition : partitions) {
            List<Table> tables = IntStream.range(0, plan.joins().size())
                    .mapToObj(join ->
                            Table.of(plan.joins().get(join), partition.indexes().get(join), () -> cacheBytes))
                    .toList();
            chains.add(new JoinChain(
                    new JoinContext(plan, formats, chains.size(), partition.state(), tables, this, metrics, false)));
        }
    }

    /** Takes a record of the stream or of a table. */
    void accept(SourceRecord record) {
        if (record.topic().equals(plan.job().stream().topic())) {
            turn(record.partition(), chain -> chain.accept(record, Arrival.LIVE));
        }
        for (int join = 0; join < readers.size(); join++) {
            if (record.topic().equals(plan.joins().get(join).spec().table().topic())) {
                readers.get(join).accept(record);
                readers.get(join).flush();
            }
        }
        tick();
    }

    long now() {
        return now;
    }

    void advance(Duration time) {
        // In steps, since a reading that one join lets go may start to wait at the next.
        long end = now + time.toMillis();
        long step = Math.max(1, time.toMillis() / 100);
        while (now < end) {
            now = Math.min(end, now + step);
            tick();
        }
    }

    private void tick() {
        do {
            while (!inFlight.isEmpty()) {
                inFlight.remove().run();
            }
            IntStream.range(0, partitionCount).forEach(partition -> turn(partition, chain -> chain.tend(true, false)));
        } while (!inFlight.isEmpty() || chains.stream().anyMatch(JoinChain::isBehind));
    }

    private void turn(int partition, Consumer<JoinChain> work) {
        JoinChain chain = chains.get(partition);
        chain.begin(now);
        work.accept(chain);
        chain.end();
    }

    List<byte[]> rows() {
        return rows;
    }

    List<DeadLetter> letters() {
        return letters;
    }

    @Override
    public int partitions() {
        return partitionCount;
    }

    @Override
    public int homeOf(byte[] key) {
        return Math.floorMod(Arrays.hashCode(key), partitionCount);
    }

    @Override
    public int largestInternal() {
        return Integer.MAX_VALUE;
    }

    @Override
    public boolean row(SourceRecord origin, RowSchema rowSchema, Output row, boolean isTraced) {
        return rows.add(encoder.encode(rowSchema, row));
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        letters.add(letter);
    }

    @Override
    public void repartition(int partition, byte[] pack) {
        inFlight.add(() -> turn(partition, chain -> chain.receive(pack)));
    }

    @Override
    public void change(int partition, byte[] pack) {
        inFlight.add(() -> partitions.get(partition).indexer().receive(pack));
    }

    @Override
    public void index(int join, int home, byte[] id, byte @Nullable [] stored) {
        for (int partition = 0; partition < partitionCount; partition++) {
            if (partition == home || plan.joins().get(join).isBroadcast()) {
                partitions.get(partition).indexes().get(join).put(id, stored);
                chains.get(partition).tableChanged(join, id, stored);
            }
        }
    }
}
