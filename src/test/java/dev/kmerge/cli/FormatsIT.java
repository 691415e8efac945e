package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.codec.registry.StandInRegistry;
import dev.kmerge.spec.Format;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatsIT {
    private static final String FRAMED_READINGS = "format: avro-confluent, schema: reading.avsc";

    @TempDir
    static Path folder;

    @AutoClose
    private static EmbeddedBroker broker;

    @AutoClose
    private final StandInRegistry registry = new StandInRegistry();

    @AutoClose
    private final Cluster cluster = new Cluster(Map.of("bootstrap.servers", broker.address()));

    @BeforeAll
    static void start() {
        broker = EmbeddedBroker.start(0, folder.resolve("kafka"));
    }

    private FormatsJob job(String name) throws IOException {
        return new FormatsJob(
                folder, name, "--bootstrap-server", broker.address(), "--schema-registry-url", registry.url());
    }

    private FormatsJob framedJob(String name) throws IOException {
        FormatsJob job = job(name);
        job.define(FRAMED_READINGS, "schema: station.avsc", "");
        job.load("stations", Format.AVRO, "id,zone\n1,low\n");
        job.load("readings", Format.AVRO_CONFLUENT, "id,at\n1,0\n");
        return job;
    }

    /** Keys and values in turn, with ' for ". */
    private void send(String topic, String... texts) {
        cluster.topics().createMissing(List.of(new NewTopic(topic, 1, (short) 1)));
        List<byte[]> bytes = Stream.of(texts)
                .map(text -> text.replace('\'', '"').getBytes(UTF_8))
                .toList();
        try (Producer<byte[], byte[]> producer = cluster.producer(Map.of())) {
            Lists.partition(bytes, 2)
                    .forEach(pair ->
                            cluster.await(producer.send(new ProducerRecord<>(topic, pair.get(0), pair.get(1)))));
        }
    }

    private List<String> values(String topic) {
        List<String> values = new ArrayList<>();
        try (TopicReader reader = new TopicReader(cluster, topic)) {
            reader.readToEnd(record -> values.add(new String(record.value(), UTF_8).replace('"', '\'')));
        }
        return values;
    }

    @Test
    void jsonLeavesAsItCameAndAJsonKeyTakesItsPartnersType() throws IOException {
        FormatsJob job = job("json");
        job.write("zone.avsc", FormatsJob.STATION.replace("{\"name\": \"id\", \"type\": \"long\"},", ""));
        job.define(
                "format: json, schema: reading.avsc",
                "format: json, schema: zone.avsc, envelope: debezium, key_column: id, key_format: json",
                "");
        send(
                "json-stations",
                "{'id':9007199254740993}",
                "{'op':'r','after':{'zone':'low'}}",
                "{'id':2}",
                "{'op':'c','after':{'zone':'high'}}",
                "{'schema':{},'payload':{'id':2}}",
                "{'op':'d'}");
        send(
                "json-readings",
                "a",
                "{'id':9007199254740993,'at':1000}",
                "b",
                "{'at':'2024-03-01T02:00:00.10+02:00','id':9007199254740993}",
                "c",
                "{'id':2,'at':'2024-03-01 00:00'}");
        job.run().lines();
        assertThat(values("json-out"))
                .containsExactlyInAnyOrder(
                        "{'id':9007199254740993,'at':1000,'zone':'low'}",
                        "{'id':9007199254740993,'at':'2024-03-01T02:00:00.10+02:00','zone':'low'}",
                        "{'id':2,'at':'2024-03-01 00:00','zone':null}");
    }

    @Test
    void anOutageLosesNothingAndCondemnsNothing() throws IOException {
        FormatsJob job = framedJob("outage");
        registry.failWith = 503;
        int before = registry.calls.get();
        CompletableFuture<Outcome> run = CompletableFuture.supplyAsync(job::run);
        // More calls than a command that gives up would make.
        await().atMost(Duration.ofMinutes(1)).until(() -> run.isDone() || registry.calls.get() > before + 7);
        registry.failWith = 0;
        run.join().lines();
        assertThat(job.dump("out")).containsExactly("id,at,zone", "1,1970-01-01T00:00:00Z,low");
        assertThat(values("outage-out-unmatched")).isEmpty();
    }

    @Test
    void aRefusalStopsTheRunAndTheNextRunLosesNothing() throws IOException {
        FormatsJob job = framedJob("refused");
        registry.authorization = "Bearer sesame";
        assertThat(job.run().failure(1)).contains("wants credentials").doesNotContain("\tat ");

        registry.authorization = null;
        registry.register("refused-out-value", Schema.create(Schema.Type.INT));
        registry.refuseChanges = true;
        assertThat(job.run().failure(1))
                .contains("'refused-out-value' as incompatible")
                .doesNotContain("\tat ");

        registry.refuseChanges = false;
        job.run().lines();
        assertThat(job.dump("out")).containsExactly("id,at,zone", "1,1970-01-01T00:00:00Z,low");
        assertThat(values("refused-out-unmatched")).isEmpty();
    }
}
