package dev.kmerge.streams.topology;

import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.TableWatermark;
import dev.kmerge.streams.state.LocalStores;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.processor.TaskId;

/** Suits a test driver, which is given records one by one, after their tables. */
class DriverHost implements TopologyHost {

    @Override
    public void requireRecentState(TaskId task) {}

    @Override
    public LocalStores stores() {
        return new LocalStores();
    }

    @Override
    public Gate gate(int partition) {
        Gate gate = new Gate(CompletableFuture.completedFuture(TableWatermark.LAST), () -> TableWatermark.LAST);
        gate.advance((_, _) -> true);
        return gate;
    }

    @Override
    public CommitPace pace() {
        return new CommitPace(CommitPace.LIVE);
    }

    @Override
    public boolean bundles() {
        return false;
    }

    @Override
    public boolean isBounded() {
        return false;
    }

    @Override
    public long backlogEnd(int partition) {
        return 0;
    }

    @Override
    public boolean isCaughtUp() {
        return true;
    }

    @Override
    public boolean isFinishing() {
        return false;
    }
}
