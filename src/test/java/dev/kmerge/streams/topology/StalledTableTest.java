package dev.kmerge.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.TableWatermark;
import dev.kmerge.testing.Topologies;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A table's records are on their way, but the copy that should bring them has died. */
class StalledTableTest {
    @RegisterExtension
    final DrivenJob job = new DrivenJob();

    private TableWatermark newest = new TableWatermark(0, Map.of(), Map.of());
    private final Gate gate = new Gate(CompletableFuture.completedFuture(newest), () -> newest);

    private void start(String stream, String join) {
        gate.advance((index, end) -> true);
        job.start(
                new DriverHost() {
                    @Override
                    public Gate gate(int partition) {
                        return gate;
                    }
                },
                stream,
                join);
    }

    private void recover() {
        newest = TableWatermark.LAST;
        gate.advance((index, end) -> true);
        job.advance("1s");
    }

    @Test
    void aWaitLastsUntilTheTableMovesAgain() {
        start("<readings: " + Topologies.READING + ">", Topologies.merge("on: station, wait: 1s"));
        job.send("readings", "'coast', 1", "'ridge', 2");
        job.advance("5s");
        assertThat(job.misses()).isEmpty();
        job.send("stations", "'coast', 'z'");
        recover();
        assertThat(job.rows()).containsExactly("coast 1 z");
        assertThat(job.misses()).containsExactly("no_match ridge");
    }

    @Test
    void aBacklogWaitsForTheVersionsThatWereWrittenBeforeIt() {
        start(
                "<trades: k:string t:long>",
                "merge_asof: {table: {<quotes: k:string t:long bid:int>}, on: t, by: k, wait: 1s}");
        job.send("quotes", "'a', 10, 1");
        job.raw("trades", new TestRecord<>(null, job.encode("trades", "'a', 25"), Instant.EPOCH.plusSeconds(1)));
        job.advance("5s");
        job.send("quotes", "'a', 20, 2");
        recover();
        assertThat(job.rows()).containsExactly("a 25 2");
    }
}
