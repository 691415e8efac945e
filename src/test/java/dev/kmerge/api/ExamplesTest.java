package dev.kmerge.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every file in topology/, tried as an application's author would try theirs. */
class ExamplesTest {
    private static TopologyTester example(String name) {
        return TopologyTester.of(Path.of("topology", name + ".yaml"));
    }

    private static Map<String, Object> reading(String station, double temp) {
        return Map.of("time", 2000, "station", station, "temp", temp);
    }

    private static Map<String, Object> station(String name) {
        return Map.of("station", name, "elevation_m", 5, "zone", "lowland");
    }

    @Test
    void everyExampleHasATestHere() throws IOException {
        assertThat(MoreFiles.listFiles(Path.of("topology")))
                .extracting(MoreFiles::getNameWithoutExtension)
                .containsExactlyInAnyOrder("stations", "outer", "chain", "asof", "condition");
    }

    @Test
    void stations() {
        TopologyTester job = example("stations")
                .send("stations", station("coast"))
                .send("readings", reading("coast", 21))
                .send("readings", reading("ridge", 17))
                .advance(Duration.ofSeconds(5));
        assertThat(job.rows())
                .extracting("zone", "_merge")
                .containsExactly(tuple("lowland", "both"), tuple(null, "left_only"));
        assertThat(job.misses())
                .containsExactly(new TopologyTester.Miss(
                        "no_match", "stations", "ridge", "'stations' has no row with the key 'ridge'."));
    }

    @Test
    void outer() {
        TopologyTester job = example("outer").send("stations", station("lake")).advance(Duration.ofMinutes(11));
        assertThat(job.rows())
                .extracting("station", "temp", "_merge")
                .containsExactly(tuple("lake", null, "right_only"));
    }

    @Test
    void chain() {
        TopologyTester job = example("chain")
                .send("stations", station("coast"))
                .send("zones", Map.of("zone", "lowland", "frost_below", 2.5))
                .send("readings", reading("coast", 21));
        assertThat(job.rows())
                .containsExactly(
                        Map.of("time", 2000, "station", "coast", "temp", 21.0, "zone", "lowland", "frost_below", 2.5));
    }

    @Test
    void asOf() {
        TopologyTester job = example("asof");
        IntStream.of(3000, 1000)
                .forEach(
                        since -> job.send("calibrations", Map.of("station", "coast", "since", since, "offset_c", 0.5)));
        assertThat(job.send("readings", reading("coast", 21))
                        .advance(Duration.ofSeconds(5))
                        .rows())
                .extracting("since")
                .containsExactly(1000);
    }

    @Test
    void condition() {
        TopologyTester job = example("condition")
                .send("bands", Map.of("band", "mild", "low", 10, "high", 20))
                .send("bands", Map.of("band", "warm", "low", 20, "high", 30))
                .send("readings", reading("coast", 20));
        assertThat(job.rows()).extracting("band").containsExactly("warm");
    }

    @Test
    void aTopicThatTheJobDoesNotReadIsNamed() {
        assertThatThrownBy(() -> example("stations").send("station", station("coast")))
                .hasMessageContaining("Did you mean 'stations'?");
    }
}
