package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.api.Kmerge;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.plan.Plan;
import dev.kmerge.testing.Ageing;
import dev.kmerge.testing.Topologies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;

/** One job, on topics of its own, on a real broker. */
final class OnBroker implements AutoCloseable {
    private static final AtomicInteger JOBS = new AtomicInteger();

    final String name = "j" + JOBS.incrementAndGet();
    final Cluster cluster;
    private final Path folder;
    private final Producer<byte[], byte[]> producer;
    private Path file;
    private Plan plan;

    OnBroker(Map<String, String> properties, Path folder) {
        this.cluster = new Cluster(properties);
        this.folder = folder;
        producer = cluster.producer(Map.of());
    }

    void create(String topic, int partitions) {
        cluster.topics().createMissing(List.of(new NewTopic(topic(topic), partitions, (short) 1)));
    }

    /** The usual readings and stations, on topics that this makes if they are missing. */
    void merge(String keys) {
        create("readings", 3);
        create("stations", 2);
        define("<readings: " + Topologies.READING + ">", Topologies.merge(keys));
    }

    void define(String stream, String... joins) {
        file = Topologies.write(folder, name, stream, joins);
        plan = Plan.read(file, new Formats(Map.of()));
    }

    /** Replaces some text in the topology file. */
    void edit(String old, String replacement) throws IOException {
        assertThat(Files.readString(file)).contains(old);
        plan = Plan.read(
                Topologies.save(file, Files.readString(file).replace(old, replacement)), new Formats(Map.of()));
    }

    void configure(String topic, Map<String, String> settings) {
        Ageing.configure(cluster, topic(topic), settings);
    }

    void expire(String topic) {
        Ageing.expire(cluster, topic(topic));
    }

    /** Writes to the table under a record key; a null row is a tombstone. */
    void put(int partition, String key, String row) {
        send(Stream.of(record("stations", partition, null, key, row)));
    }

    JobTopics topics() {
        return new JobTopics(plan.job());
    }

    Path stateDir() {
        return folder.resolve("state");
    }

    Path file() {
        return file;
    }

    String topic(String topic) {
        return name + "." + topic;
    }

    /** A record with this row, or a tombstone for null. */
    ProducerRecord<byte[], byte[]> record(String topic, Integer partition, Long timestamp, String key, String row) {
        byte[] value = row == null ? null : Topologies.encode(Topologies.schemaOf(plan, topic(topic)), row);
        return new ProducerRecord<>(
                topic(topic), partition, timestamp, key == null ? null : key.getBytes(UTF_8), value);
    }

    void send(String topic, String... rows) {
        send(Arrays.stream(rows).map(row -> record(topic, null, null, null, row)));
    }

    void send(Stream<ProducerRecord<byte[], byte[]>> records) {
        List<? extends Future<?>> sent = records.map(producer::send).toList();
        producer.flush();
        sent.forEach(cluster::await);
    }

    Outcome command(String verb, String... more) {
        return commandAs(cluster.properties(), verb, more);
    }

    Outcome commandAs(Map<String, String> properties, String verb, String... more) {
        List<Object> args = new ArrayList<>(List.of(verb, file));
        args.addAll(List.of(more));
        properties.forEach((key, value) -> args.add("--command-property=" + key + "=" + value));
        if (verb.equals("run")) {
            args.addAll(List.of("--until-end", "--state-dir", stateDir()));
        }
        return Outcome.of(args.toArray());
    }

    /** Runs to the end, and gives what the run said. */
    String run() {
        Outcome outcome = command("run");
        assertThat(outcome.lines()).isEmpty();
        return outcome.err();
    }

    Kmerge start() {
        Kmerge copy = Kmerge.start(file, cluster.properties(), stateDir());
        until(copy::isReady);
        return copy;
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await().atMost(Duration.ofMinutes(2)).until(condition);
    }

    List<ConsumerRecord<byte[], byte[]>> records(String topic) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicReader reader = new TopicReader(cluster, topic(topic))) {
            reader.readToEnd(records::add);
        }
        return records;
    }

    List<String> rows() {
        return records("out").stream()
                .map(record -> Topologies.decode(plan.output(), record.value()))
                .toList();
    }

    List<DeadLetter> letters() {
        return records("dead").stream()
                .map(record -> Topologies.letter(record.value()))
                .toList();
    }

    @Override
    public void close() {
        producer.close();
        cluster.close();
    }
}
