package dev.kmerge.streams.topology;

import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.state.LocalStores;
import org.apache.kafka.streams.processor.TaskId;

/** What a topology needs from whatever runs it. */
public interface TopologyHost {

    /** Throws where the local state of a task that starts now must not be used. */
    void requireRecentState(TaskId task);

    /** What keeps track of the topology's stores. */
    LocalStores stores();

    /** The gate of a task that starts now. */
    Gate gate(int partition);

    /** The pace of the calling stream thread. */
    CommitPace pace();

    /** Whether the producer takes bundles. */
    boolean bundles();

    /** Whether the run ends by itself, so that no reading waits. */
    boolean isBounded();

    /** The stream's offsets below this one were there before the start. */
    long backlogEnd(int partition);

    /** Whether all copies together keep up with the stream. */
    boolean isCaughtUp();

    /** Whether a bounded run has joined its last reading. */
    boolean isFinishing();
}
