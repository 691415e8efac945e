package dev.kmerge.streams.client;

import static java.util.stream.Collectors.toSet;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.ProgressTracker;
import dev.kmerge.streams.gate.TableWatermark;
import dev.kmerge.streams.state.LocalStores;
import dev.kmerge.streams.state.StateFolder;
import dev.kmerge.streams.topology.CommitPace;
import dev.kmerge.streams.topology.TopologyHost;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * The {@link TopologyHost} of a real run: what its tasks, its clients and its {@link ProgressTracker} know of each
 * other.
 */
public final class ClusterHost implements TopologyHost {
    private static final long CAUGHT_UP_WITHIN_MS = 3000;

    private final ProgressTracker tracker;
    private final StateFolder folder;
    private final boolean isBounded;
    private final Map<Integer, Long> backlogEnds = new HashMap<>();
    private final Set<String> broadcastIndexes = new HashSet<>();
    private final Map<Integer, Gate> gates = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> broadcastPositions = new ConcurrentHashMap<>();
    private final ThreadLocal<CommitPace> paces;
    private volatile long readUpTo;
    private volatile boolean isFinishing;

    public ClusterHost(
            Plan plan,
            Map<TopicPartition, Long> streamEnds,
            boolean isBounded,
            ProgressTracker tracker,
            Duration commitDelay,
            StateFolder folder) {
        this.folder = folder;
        this.tracker = tracker;
        paces = ThreadLocal.withInitial(() -> new CommitPace(commitDelay));
        this.isBounded = isBounded;
        streamEnds.forEach((partition, end) -> backlogEnds.put(partition.partition(), end));
        for (int join = 0; join < plan.joins().size(); join++) {
            if (plan.joins().get(join).isBroadcast()) {
                broadcastIndexes.add(new JobTopics(plan.job()).index(join));
            }
        }
    }

    @Override
    public void requireRecentState(TaskId task) {
        folder.markInStep(List.of(task));
    }

    @Override
    public LocalStores stores() {
        return folder.stores();
    }

    @Override
    public Gate gate(int partition) {
        Gate gate = new Gate(tracker.nextWatermark(), isBounded ? () -> TableWatermark.LAST : tracker::newestWatermark);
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
    public Set<Gate> gates() {
        return gates.values().stream().filter(gate -> !gate.isClosed()).collect(toSet());
    }

    @Override
    public CommitPace pace() {
        return paces.get();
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
        return System.currentTimeMillis() - readUpTo < CAUGHT_UP_WITHIN_MS;
    }

    /** All copies together have read every reading that was written before this time. */
    public void haveRead(long time) {
        readUpTo = time;
    }

    @Override
    public boolean isFinishing() {
        return isFinishing;
    }

    public void finish() {
        isFinishing = true;
    }

    boolean isBroadcast(String index) {
        return broadcastIndexes.contains(index);
    }

    void broadcastApplied(TopicPartition index, long position) {
        broadcastPositions.put(index, position);
    }

    public void forgetBroadcasts() {
        broadcastPositions.clear();
    }

    long broadcastPosition(TopicPartition index) {
        return broadcastPositions.getOrDefault(index, 0L);
    }
}
