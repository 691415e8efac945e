package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Prints a copy's memory each minute under a steady load with misses and table updates. {@code -Dminutes=N} sets how
 * long.
 */
@SuppressWarnings("FutureReturnValueIgnored") // it counts what comes out
class SoakTrial {
    private static final int MINUTES = Integer.getInteger("minutes", 20);
    private static final int STATIONS = 50_000;
    private static final int READINGS_A_SECOND = 2000;
    private static final int READINGS_A_MISS = 20;
    private static final int READINGS_AN_UPDATE = 20;

    private final Random random = new Random(1);

    @Test
    void everyReadingComesOut(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        try (Rig rig = new Rig(folder, Rig.LAUNCHER)) {
            rig.define("avro", "avro", Topic.STATIONS.joined("avro", "how: left"));
            IntStream.range(0, STATIONS).mapToObj(this::station).forEach(rig.producer::send);
            rig.producer.flush();
            Jvm copy = rig.loadedCopy(0);
            try (Tail rows = new Tail(rig, "out");
                    Tail letters = new Tail(rig, "out-unmatched")) {
                Stopwatch time = Stopwatch.createStarted();
                long seconds = 60L * MINUTES;
                for (long second = 0; second < seconds; second++) {
                    LongStream.range(second * READINGS_A_SECOND, (second + 1) * READINGS_A_SECOND)
                            .boxed()
                            .flatMap(this::records)
                            .forEach(rig.producer::send);
                    Thread.sleep(
                            Math.max(0, 1000 * (second + 1) - time.elapsed().toMillis()));
                    if (second % 60 == 59) {
                        Rig.report("Minute %d: %,d rows; %s", second / 60 + 1, rows.count(), copy.memory());
                    }
                }
                long readings = seconds * READINGS_A_SECOND;
                Rig.await("every row", () -> rows.count() >= readings && letters.count() >= readings / READINGS_A_MISS);
                assertThat(List.of(rows.count(), letters.count()))
                        .containsExactly(readings, readings / READINGS_A_MISS);
            }
        }
    }

    private ProducerRecord<byte[], byte[]> station(int number) {
        return Topic.STATIONS.record("S" + number, Topic.STATIONS.encode("S" + number, "R", random.nextLong(9000)));
    }

    /** A reading and, now and then, an update. No two misses have the same key. */
    private Stream<ProducerRecord<byte[], byte[]>> records(long id) {
        String station = id % READINGS_A_MISS == 0 ? "unknown" + id : "S" + random.nextInt(STATIONS);
        ProducerRecord<byte[], byte[]> reading =
                Topic.READINGS.record("sensor" + id % 1000, Topic.READINGS.encode(id, station, id));
        return id % READINGS_AN_UPDATE == 0
                ? Stream.of(reading, station(random.nextInt(STATIONS)))
                : Stream.of(reading);
    }
}
