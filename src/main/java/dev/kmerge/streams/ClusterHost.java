package dev.kmerge.streams;

import static java.util.stream.Collectors.toSet;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.plan.Plan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The {@link Host} of a real run: what its tasks, its clients and its {@link Watch} know of each other. */
final class ClusterHost implements Host {
    private final Supplier<CompletableFuture<Map<TopicPartition, Long>>> indexTargets;
    private final boolean isBounded;
    private final Map<Integer, Long> backlogEnds = new HashMap<>();
    private final Set<String> broadcastIndexes = new HashSet<>();
    private final Map<Integer, Gate> gates = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> broadcastPositions = new ConcurrentHashMap<>();
    private volatile boolean isCaughtUp;
    private volatile boolean isFinishing;

    ClusterHost(
            Plan plan,
            Map<TopicPartition, Long> streamEnds,
            boolean isBounded,
            Supplier<CompletableFuture<Map<TopicPartition, Long>>> indexTargets) {
        this.indexTargets = indexTargets;
        this.isBounded = isBounded;
        streamEnds.forEach((partition, end) -> backlogEnds.put(partition.partition(), end));
        for (int join = 0; join < plan.joins().size(); join++) {
            if (plan.joins().get(join).isBroadcast()) {
                broadcastIndexes.add(new JobTopics(plan.job()).index(join));
            }
        }
    }

    @Override
    public Gate gate(int partition) {
        Gate gate = new Gate(indexTargets.get());
        gates.put(partition, gate);
        return gate;
    }

    /** The gate of a task that runs here; null for any other. */
    @Nullable
    Gate gateOf(int partition) {
        Gate gate = gates.get(partition);
        return gate == null || gate.isClosed() ? null : gate;
    }

    /** The gates of the tasks that run here. */
    Set<Gate> gates() {
        return gates.values().stream().filter(gate -> !gate.isClosed()).collect(toSet());
    }

    @Override
    public boolean bundles() {
        return true;
    }

    @Override
    public boolean isBounded() {
        return isBounded;
    }

    @Override
    public long backlogEnd(int partition) {
        return backlogEnds.getOrDefault(partition, 0L);
    }

    @Override
    public boolean isCaughtUp() {
        return isCaughtUp;
    }

    void setCaughtUp(boolean caughtUp) {
        isCaughtUp = caughtUp;
    }

    @Override
    public boolean isFinishing() {
        return isFinishing;
    }

    void finish() {
        isFinishing = true;
    }

    boolean isBroadcast(String index) {
        return broadcastIndexes.contains(index);
    }

    void broadcastApplied(TopicPartition index, long position) {
        broadcastPositions.put(index, position);
    }

    long broadcastPosition(TopicPartition index) {
        return broadcastPositions.getOrDefault(index, 0L);
    }
}
