package dev.kmerge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.admin.TopicLimits;
import dev.kmerge.broker.ScratchFolder;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Durations;
import dev.kmerge.testing.Topologies;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A job's real topology under Kafka's test driver. */
final class DrivenJob implements AfterEachCallback {
    static final int LARGEST = 100_000;

    private final ScratchFolder folder = ScratchFolder.create("test");
    private final List<TestRecord<byte[], byte[]>> records = new ArrayList<>();
    private final List<TestRecord<byte[], byte[]>> letters = new ArrayList<>();
    TopicLimits output = TopicLimits.of(Map.of("max.message.bytes", "" + LARGEST));
    private Plan plan;
    private TopologyTestDriver driver;
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    /** The usual readings, merged with the usual stations under these keys. */
    void merge(String keys) {
        start("<readings: " + Topologies.READING + ">", Topologies.merge(keys));
    }

    void start(String stream, String... joins) {
        start(new DriverHost(), stream, joins);
    }

    void start(TopologyHost host, String stream, String... joins) {
        Formats formats = new Formats(Map.of());
        plan = Plan.read(Topologies.write(folder.path(), "t", stream, joins), formats);
        Limits limits = new Limits(
                1,
                1,
                output,
                TopicLimits.of(Map.of("max.message.bytes", "" + LARGEST)),
                8 << 20,
                Long.MAX_VALUE,
                Map.of());
        Properties settings = new Properties();
        settings.put("application.id", "t");
        settings.put("state.dir", folder.path().resolve("state").toString());
        driver = new TopologyTestDriver(
                JobTopology.build(plan, formats, () -> limits, new JobMetrics(plan.job()), host), settings, now);
    }

    Plan plan() {
        return plan;
    }

    /** Sends rows without a record key, such as {@code 'coast', 21}. */
    void send(String topic, String... rows) {
        Arrays.stream(rows).forEach(row -> put(topic, null, row));
    }

    /** A null row is a tombstone. */
    void put(String topic, String key, String row) {
        raw(
                topic,
                new TestRecord<>(
                        key == null ? null : key.getBytes(UTF_8), row == null ? null : encode(topic, row), now));
    }

    byte[] encode(String topic, String row) {
        return Topologies.encode(Topologies.schemaOf(plan, "t." + topic), row);
    }

    void raw(String topic, TestRecord<byte[], byte[]> record) {
        driver.createInputTopic("t." + topic, new ByteArraySerializer(), new ByteArraySerializer())
                .pipeInput(record);
    }

    void advance(String duration) {
        for (Duration left = Durations.parse(duration).orElseThrow(); !left.isZero(); ) {
            Duration step = Collections.min(List.of(left, Duration.ofMillis(100)));
            now = now.plus(step);
            driver.advanceWallClockTime(step);
            left = left.minus(step);
        }
    }

    List<TestRecord<byte[], byte[]>> records() {
        records.addAll(read("t.out"));
        return records;
    }

    List<String> rows() {
        return records().stream()
                .map(record -> Topologies.decode(plan.output(), record.value()))
                .toList();
    }

    List<TestRecord<byte[], byte[]>> letterRecords() {
        letters.addAll(read("t.dead"));
        return letters;
    }

    List<DeadLetter> letters() {
        return letterRecords().stream()
                .map(record -> Topologies.letter(record.value()))
                .toList();
    }

    /** Each dead letter as its reason and key. */
    List<String> misses() {
        return letters().stream()
                .map(letter -> letter.reason() + " " + letter.key())
                .toList();
    }

    long indexSize() {
        try (KeyValueIterator<Object, Object> rows =
                driver.getKeyValueStore(JobTopics.indexStore(0)).all()) {
            return Iterators.size(rows);
        }
    }

    private List<TestRecord<byte[], byte[]>> read(String topic) {
        return driver.createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readRecordsToList();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (driver != null) {
            driver.close();
        }
        folder.close();
    }
}
