package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A job on JSON topics, whose readings name a station and an owner, and whose tables go by those columns' names. */
final class RepairJob implements AutoCloseable {
    final Cluster cluster;
    final Path file;
    private final String name;
    private final Path folder;
    private final Producer<byte[], byte[]> producer;

    RepairJob(Path parent, String name, String broker) throws IOException {
        this.name = name;
        folder = Files.createDirectory(parent.resolve(name));
        file = folder.resolve("job.yaml");
        cluster = new Cluster(Map.of("bootstrap.servers", broker));
        producer = cluster.producer(Map.of());
        schema("readings", "n", "station", "owner");
        schema("station", "station", "zone");
        schema("owner", "owner", "phone");
        cluster.topics()
                .createMissing(Stream.of("readings", "station", "owner")
                        .map(topic -> new NewTopic(topic(topic), 2, (short) 1))
                        .toList());
    }

    private void schema(String topic, String... columns) throws IOException {
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record(topic).fields();
        Stream.of(columns).forEach(fields::optionalString);
        Files.writeString(folder.resolve(topic + ".avsc"), fields.endRecord().toString());
    }

    String topic(String role) {
        return name + "-" + role;
    }

    /** Each argument is the rest of a join's entry: that of the stations, then that of the owners. */
    void define(String... joins) throws IOException {
        StringBuilder yaml = new StringBuilder("""
                name: NAME
                stream: {topic: NAME-readings, format: json, schema: readings.avsc}
                output: {topic: NAME-out}
                unmatched: {topic: NAME-dead}
                joins:
                """);
        for (int i = 0; i < joins.length; i++) {
            yaml.append("  - merge: {name: T, table: {topic: NAME-T, format: json, schema: T.avsc}, on: T, "
                            .replace("T", i == 0 ? "station" : "owner"))
                    .append(joins[i] + "}\n");
        }
        Files.writeString(file, yaml.toString().replace("NAME", name));
    }

    void reading(int number, String station, String owner) {
        send("readings", station, "{'n':'" + number + "','station':'" + station + "','owner':'" + owner + "'}");
    }

    /** A row of "station" or "owner", under its key. */
    void row(String table, String key) {
        send(table, key, "{'" + table + "':'" + key + "'}");
    }

    /** Single quotes in the value stand for double ones. */
    void send(String role, String key, @Nullable String value) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic(role),
                key.getBytes(UTF_8),
                value == null ? null : value.replace('\'', '"').getBytes(UTF_8));
        record.headers().add("trace", key.getBytes(UTF_8));
        var _ = producer.send(record);
    }

    void flush() {
        producer.flush();
    }

    Outcome kmerge(String command, Object... options) {
        flush();
        return Outcome.of(
                Stream.concat(Stream.of(command, file, "--bootstrap-server", cluster.address()), Stream.of(options))
                        .toArray());
    }

    Outcome run() {
        Outcome outcome = kmerge("run", "--until-end", "--state-dir", folder.resolve("state"));
        assertThat(outcome.code()).as(outcome.err()).isZero();
        return outcome;
    }

    /** What a replay that succeeds says. */
    String replay(Object... options) {
        Outcome outcome = kmerge("replay", options);
        assertThat(outcome.lines()).isEmpty();
        return outcome.err();
    }

    /** A line for each key: its text, reason, count, suggestion and whether it is resolvable. */
    List<String> report(Object... options) throws IOException {
        Outcome outcome = kmerge("unmatched", ObjectArrays.concat(new Object[] {"-o", "json"}, options, Object.class));
        List<String> lines = new ArrayList<>();
        for (JsonNode key : new ObjectMapper().readTree(outcome.lines().get(0))) {
            lines.add(Stream.of("key", "reason", "count", "suggestion", "resolvable")
                    .map(field -> key.get(field).asText())
                    .collect(joining("|")));
        }
        return lines;
    }

    List<ConsumerRecord<byte[], byte[]>> records(String role) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicReader reader = new TopicReader(cluster, topic(role))) {
            reader.readToEnd(records::add);
        }
        return records;
    }

    /** The reading's number in each output row that has this text. */
    List<Integer> numbersOfRowsWith(String text) {
        return records("out").stream()
                .map(record -> new String(record.value(), UTF_8))
                .filter(row -> row.contains(text))
                .map(row -> Integer.valueOf(row.replaceFirst(".*\"n\":\"(\\d+).*", "$1")))
                .toList();
    }

    @Override
    public void close() {
        producer.close();
        cluster.close();
    }
}
