package dev.kmerge.streams.run;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.streams.client.ClientSupplier;
import dev.kmerge.streams.client.ClusterHost;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.ProgressTracker;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/** Brings a run with {@code --until-end} to its end. */
record BoundedRun(
        JobTopics topics, ProgressTracker tracker, ClusterHost host, ClientSupplier clients, StreamsClient client) {
    /** Drains the job join by join, since each may hand readings to the next through the repartition topic. */
    void run(Map<TopicPartition, Long> streamEnds) {
        tracker.drain(streamEnds);
        commitOnce(Gate::isSettled);
        topics.job().joins().forEach(join -> tracker.drain(topics.repartitionTopic()));
        // Readings that were put off for lack of time pass through the same steps again.
        for (int join = 1; join < topics.job().joins().size(); join++) {
            commitOnce(Gate::isSettled);
            tracker.drain(topics.repartitionTopic());
        }
        commitOnce(Gate::isSettled);
        host.finish();
        commitOnce(Gate::isFinished);
    }

    /** Returns once every task here has come to this state, and has committed what brought it there. */
    private void commitOnce(Predicate<Gate> state) {
        Set<Gate> gates;
        do {
            tracker.until(() -> client.isRunning() && host.gates().stream().allMatch(state));
            gates = host.gates();
            CompletableFuture<Void> committed = clients.committed();
            tracker.until(committed::isDone);
        } while (!client.isRunning()
                || !gates.equals(host.gates())
                || !gates.stream().allMatch(state));
    }
}
