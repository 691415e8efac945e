package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Large tables, crowds of waiting readings and large rows, in the launcher's heap. {@code -Drows=N} sets the size. */
class SizeTrial {
    private static final long ROWS = Long.getLong("rows", 10_000_000);

    private final SoftAssertions timeouts = new SoftAssertions();
    private Rig rig;

    @BeforeEach
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        rig = new Rig(folder, Rig.LAUNCHER);
    }

    @AfterEach
    void stop() {
        rig.close();
        timeouts.assertAll();
    }

    private void define(String options) throws IOException {
        rig.define("avro", "avro", Topic.STATIONS.joined("avro", options));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // each trial counts what comes out
    private void send(long count, LongFunction<ProducerRecord<byte[], byte[]>> record) {
        LongStream.range(0, count).mapToObj(record).forEach(rig.producer::send);
        rig.producer.flush();
    }

    private static ProducerRecord<byte[], byte[]> station(String identity, String station, String region) {
        return Topic.STATIONS.record(identity, Topic.STATIONS.encode(station, region, 1L));
    }

    private static ProducerRecord<byte[], byte[]> reading(long id, String station) {
        return Topic.READINGS.record(station, Topic.READINGS.encode(id, station, id));
    }

    private Jvm loadedCopy(String step) throws Exception {
        Stopwatch time = Stopwatch.createStarted();
        Jvm copy = rig.loadedCopy(0);
        report(step, time, copy);
        return copy;
    }

    /** Waits until the topic holds just this many records. */
    private void expect(String step, Jvm copy, String topic, long count) throws Exception {
        Stopwatch time = Stopwatch.createStarted();
        try (Tail tail = new Tail(rig, topic)) {
            Rig.await(step, () -> tail.count() >= count || !copy.process().isAlive());
            report(step, time, copy);
            assertThat(tail.count()).isEqualTo(count);
        }
    }

    private void report(String step, Stopwatch time, Jvm copy) throws Exception {
        long seconds = time.elapsed().toSeconds();
        assertThat(copy.process().isAlive()).as(copy.said()).isTrue();
        Rig.report("%s: %d s; so far %d s of CPU; %s", step, seconds, copy.cpu().toSeconds(), copy.memory());
        timeouts.assertThat(copy.said().lines().filter(line -> line.matches(".*Task(Migrated|Corrupted)Exception:.*")))
                .as("transactions that timed out, up to: %s", step)
                .isEmpty();
    }

    @Test
    void aLargeTableIsJoinedAndOutlivesACrash() throws Exception {
        define("how: inner");
        long readings = ROWS / 10;
        Random random = new Random(1);
        send(ROWS, row -> station("S" + row, "S" + row, "R" + row % 100));
        Jvm copy = loadedCopy("Loading " + ROWS + " rows");
        send(readings, id -> reading(id, "S" + random.nextLong(ROWS)));
        expect("Joining " + readings + " readings", copy, "out", readings);
        copy.kill();
        copy = loadedCopy("Starting again after kill -9");
        send(1000, id -> reading(id, "S" + random.nextLong(ROWS)));
        expect("Joining 1000 more", copy, "out", readings + 1000);
    }

    private Jvm holdAll(LongFunction<String> station) throws Exception {
        define("how: inner, wait: 1d");
        send(ROWS, id -> reading(id, station.apply(id)));
        Stopwatch time = Stopwatch.createStarted();
        Jvm copy = rig.loadedCopy(0);
        Rig.await("all to be held", () -> rig.unread() == 0 || !copy.process().isAlive());
        report("Holding " + ROWS + " readings", time, copy);
        return copy;
    }

    @Test
    void readingsOfDistinctKeysWaitThroughACrashAndMissAllAtOnce() throws Exception {
        holdAll(id -> "S" + id).kill();
        define("how: inner, wait: 1s");
        expect("Missing them", loadedCopy("Starting again after kill -9"), "out-unmatched", ROWS);
    }

    @Test
    void readingsOfOneKeyWaitAndJoinAllAtOnce() throws Exception {
        Jvm copy = holdAll(id -> "hot");
        send(1, row -> station("hot", "hot", "R"));
        expect("Joining them", copy, "out", ROWS);
    }

    @Test
    void theReportSumsUpManyLettersOfManyKeys() throws Exception {
        define("how: inner, wait: 0s");
        long keys = ROWS / 10;
        send(keys, row -> station("station" + row, "station" + row, "R"));
        send(ROWS, id -> reading(id, "Station" + id % keys));
        Jvm copy = loadedCopy("Loading " + keys + " rows");
        expect("Missing " + ROWS + " readings", copy, "out-unmatched", ROWS);
        copy.kill();
        for (int round = 0; round < 3; round++) {
            Stopwatch time = Stopwatch.createStarted();
            Jvm report = rig.command("unmatched");
            assertThat(report.process().waitFor()).isZero();
            Rig.report("The report: %.1f s", time.elapsed().toMillis() / 1000.0);
            assertThat(report.said()).contains("did you mean station").doesNotContain("no room");
        }
    }

    @Test
    void aKeyHasAHundredThousandRows() throws Exception {
        define("how: inner");
        send(100_000, row -> station("S" + row, "crowded", "R"));
        send(50, id -> reading(id, "crowded"));
        expect("Joining 50 readings", loadedCopy("Loading 100000 rows of one key"), "out", 5_000_000);
    }

    @Test
    void anOversizedRowIsADeadLetter() throws Exception {
        define("how: inner");
        rig.cluster
                .topics()
                .createMissing(
                        List.of(new NewTopic("out", 1, (short) 1).configs(Map.of("max.message.bytes", "500000"))));
        send(2, row -> station("S" + row, "S" + row, "R".repeat(row == 0 ? 900_000 : 1)));
        send(200, id -> reading(id, "S" + id % 2));
        Jvm copy = loadedCopy("Loading a row of 900 kB");
        expect("Refusing its readings", copy, "out-unmatched", 100);
        expect("Joining the others", copy, "out", 100);
    }
}
