package dev.kmerge.unmatched.dryrun;

import static java.util.Objects.requireNonNull;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Fact;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.Meta;
import dev.kmerge.admin.TopicLimits;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.index.LocalIndexer;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.topology.SourceRecords;
import dev.kmerge.unmatched.store.StoredTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives a {@link DryRun} the job's own rows, and then keeps it up with what the job has still to read. */
public final class CurrentTables implements AutoCloseable {
    private final DryRun dryRun;
    private final CompletableFuture<Void> loading;
    private final Plan plan;
    private final Cluster cluster;
    private final List<String> topics;
    private final Map<String, TopicReader> readers = new HashMap<>();

    /** It starts to read the tables at once, on another thread. */
    public CurrentTables(Plan plan, Formats formats, Cluster cluster, Meta meta) {
        this.plan = plan;
        this.cluster = cluster;
        topics = new JobTopics(plan.job()).tables();
        String output = plan.job().output().topic();
        dryRun = new DryRun(
                plan,
                formats,
                cluster.topics().find(output).isEmpty()
                        ? TopicLimits.NONE
                        : cluster.topics().limitsOf(output));
        loading = BackgroundWork.run(() -> {
            restore(meta.layout().orElse(null));
            read();
        });
    }

    private void restore(@Nullable Layout stored) {
        Layout wanted = Layout.of(plan, cluster.topics().require(new JobTopics(plan.job()).sources()));
        LocalIndexer indexer = dryRun.indexer();
        topics.forEach(topic -> readers.put(topic, new TopicReader(cluster, topic)));
        try (StoredTables tables = new StoredTables(cluster, plan.job(), wanted, stored)) {
            IntStream.range(0, plan.joins().size())
                    .forEach(join -> tables.sourceOf(join).ifPresent(source -> {
                        tables.forEachRow(source, row -> indexer.restore(join, row));
                        tables.applyPendingDeletions(join, indexer);
                        requireNonNull(readers.get(wanted.fact(Fact.TABLE, join)))
                                .seek(tables.positions());
                    }));
        }
    }

    /** Reads what the tables have gained since the last call. */
    public DryRun catchUp() {
        cluster.await(loading);
        read();
        return dryRun;
    }

    private void read() {
        readers.values()
                .forEach(reader -> reader.readToEnd(record -> dryRun.indexer().accept(SourceRecords.of(record))));
    }

    @Override
    public void close() {
        BackgroundWork.finish(loading);
        readers.values().forEach(TopicReader::close);
        dryRun.close();
    }
}
