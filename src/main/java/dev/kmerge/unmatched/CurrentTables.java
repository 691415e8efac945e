package dev.kmerge.unmatched;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.Origins;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Keeps a {@link Rehearsal} up with the table topics. */
final class CurrentTables implements AutoCloseable {
    private final Rehearsal rehearsal;
    private final CompletableFuture<Void> loading;
    private final Cluster cluster;
    private final List<String> topics;
    private final Map<String, TopicReader> readers = new HashMap<>();

    /** It starts to read the tables at once, on another thread. */
    CurrentTables(Plan plan, Formats formats, Cluster cluster) {
        this.cluster = cluster;
        topics = new JobTopics(plan.job()).tables();
        String output = plan.job().output().topic();
        int largestRow = cluster.find(output).isEmpty() ? Integer.MAX_VALUE : cluster.largestRecord(output);
        rehearsal = new Rehearsal(plan, formats, largestRow);
        loading = Aside.run(this::read);
    }

    /** Reads what the tables have gained since the last call. */
    Rehearsal catchUp() {
        cluster.await(loading);
        read();
        return rehearsal;
    }

    private void read() {
        for (String topic : topics) {
            readers.computeIfAbsent(topic, _ -> new TopicReader(cluster, topic))
                    .readToEnd(record -> rehearsal.learn(Origins.of(record)));
        }
    }

    @Override
    public void close() {
        Aside.finish(loading);
        readers.values().forEach(TopicReader::close);
        rehearsal.close();
    }
}
