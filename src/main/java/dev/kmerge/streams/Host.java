package dev.kmerge.streams;

import org.apache.kafka.streams.processor.TaskId;

/** What a topology needs from whatever runs it. The defaults suit a test driver, which is given records one by one. */
public interface Host {
    Host TEST_DRIVER = new Host() {};

    /** Throws where the local state of a task that starts now must not be used. */
    default void requireRecentState(TaskId task) {}

    /** What keeps track of the topology's stores. */
    default LocalStores stores() {
        return new LocalStores();
    }

    /** The gate of a task that starts now. */
    default Gate gate(int partition) {
        return Gate.opened();
    }

    /** The pace of the calling stream thread. */
    default CommitPace pace() {
        return new CommitPace(CommitPace.LIVE);
    }

    /** Whether the producer takes bundles. */
    default boolean bundles() {
        return false;
    }

    /** Whether the run ends by itself, so that no reading waits. */
    default boolean isBounded() {
        return false;
    }

    /** The stream's offsets below this one were there before the start. */
    default long backlogEnd(int partition) {
        return 0;
    }

    /** Whether all copies together keep up with the stream. */
    default boolean isCaughtUp() {
        return true;
    }

    /** Whether a bounded run has joined its last reading. */
    default boolean isFinishing() {
        return false;
    }
}
