package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.broker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadAndDumpIT {
    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;

    @BeforeAll
    static void start() {
        broker = EmbeddedBroker.start(0, folder.resolve("kafka"));
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    private static Outcome kmerge(Object... args) {
        return Outcome.of(Stream.concat(Stream.of(args), Stream.of("--bootstrap-server", broker.address()))
                .toArray());
    }

    private static Cluster cluster() {
        return new Cluster(Map.of("bootstrap.servers", broker.address()));
    }

    private static Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static List<String> keysOf(String topic) {
        List<String> keys = new ArrayList<>();
        try (Cluster cluster = cluster();
                TopicReader reader = new TopicReader(cluster, topic)) {
            reader.readToEnd(record -> keys.add(new String(record.key(), UTF_8)));
        }
        return keys;
    }

    @Test
    void rowsComeBackAsTheyWereMeant() throws IOException {
        Path file = write(
                "a.csv", "the id;temp;day;note\n07005; 12,5;31/01/2024;\"a \"\"b\"\"\nc\"\n7015;NA;01/02/2024;\n");
        Path schema = write("a.avsc", Outcome.of("schema", file).out());
        assertThat(kmerge("load", "a", file).err()).contains("Loaded 2 rows");
        assertThat(kmerge("dump", "a", "--schema", schema).out())
                .isEqualTo("the_id,temp,day,note\n07005,12.5,2024-01-31,\"a \"\"b\"\"\nc\"\n7015,,2024-02-01,\n");
        assertThat(kmerge("dump", "a", "--schema", schema, "-o", "json").lines())
                .endsWith("{\"the_id\":\"7015\",\"temp\":null,\"day\":\"2024-02-01\",\"note\":null}");
        assertThat(kmerge("dump", "a").failure(1)).contains("a/0/1 cannot be read", "--schema");
    }

    @Test
    void jsonThatIsNoObjectIsReportedAndTheRestIsPrinted() {
        try (Cluster cluster = cluster();
                Producer<byte[], byte[]> producer = cluster.producer(Map.of())) {
            cluster.topics().createMissing(List.of(new NewTopic("odd", 1, (short) 1)));
            for (String value : List.of("null", "", "[1]", "{\"a\":1}")) {
                cluster.await(producer.send(new ProducerRecord<>("odd", value.getBytes(UTF_8))));
            }
        }
        Outcome dumped = kmerge("dump", "odd", "-o", "json");
        assertThat(dumped.out()).isEqualTo("{\"a\":1}\n");
        assertThat(dumped.err()).contains("could not be read: 3.");
    }

    @Test
    void aFormulaInATopicStaysTextInCsv() throws IOException {
        Path file = write("g.csv", "n,text\n-1.5,=1+1\n-2e-9,-2+cmd|x\n3,@SUM(A1)\n4,-\n5,a=b\n");
        Path schema = write("g.avsc", Outcome.of("schema", file).out());
        kmerge("load", "formulas", file);
        Outcome dumped = kmerge("dump", "formulas", "--schema", schema);
        assertThat(dumped.lines())
                .containsExactly("n,text", "-1.5,'=1+1", "-2.0E-9,'-2+cmd|x", "3.0,'@SUM(A1)", "4.0,-", "5.0,a=b");
        assertThat(dumped.err()).contains("formulas", ": 3.");
        assertThat(kmerge("dump", "formulas", "--schema", schema, "-o", "json").out())
                .contains("\"=1+1\"");
    }

    @Test
    void aGivenSchemaDecidesTypesOrderAndDefaults() throws IOException {
        Path schema = write("b.avsc", """
                {"type": "record", "name": "B", "fields": [
                  {"name": "id", "type": "int"},
                  {"name": "zone", "type": {"type": "enum", "name": "Zone", "symbols": ["low", "high"]}},
                  {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}},
                  {"name": "at", "type": [{"type": "long", "logicalType": "timestamp-millis"}, "null"]},
                  {"name": "tags", "type": {"type": "array", "items": "string"}},
                  {"name": "source", "type": "string", "default": "file"}]}
                """);
        Path file =
                write("b.csv", "extra,tags,at,PRICE,zone,id\nx,[],1000,1.5,low,007\nx,\"[\"\"a\"\"]\",,2,high,8.0\n");
        assertThat(kmerge("load", "b", file, "--schema", schema, "--key", "id").err())
                .contains("not loaded: extra");
        assertThat(kmerge("dump", "b", "--schema", schema).lines())
                .containsExactly(
                        "id,zone,price,at,tags,source",
                        "7,low,1.50,1970-01-01T00:00:01Z,[],file",
                        "8,high,2.00,,\"[\"\"a\"\"]\",file");
        assertThat(keysOf("b")).containsExactly("7", "8");

        Path bad = write("bad.csv", "tags,at,price,zone,id\n[],,1,low,1\n[],,1,low,3000000000\n");
        assertThat(kmerge("load", "b", bad, "--schema", schema).failure(1)).contains("line 3", "'id' is '3000000000'");
        assertThat(keysOf("b")).hasSize(2);
    }

    @Test
    void withoutAKeyNoRowEverReplacesAnother() throws IOException {
        Path file = write("c.csv", "a\n1\n1\n");
        kmerge("load", "c", file, "--partitions", 3).lines();
        kmerge("load", "c", file).lines();
        assertThat(keysOf("c")).hasSize(4).doesNotHaveDuplicates();
        try (Cluster cluster = cluster()) {
            assertThat(cluster.topics().partitions("c")).hasSize(3);
        }
    }

    @Test
    void aTopologyKnowsEveryTopicOfItsJob() throws IOException {
        Path file = write("f.csv", "k,v\n1,x\n");
        write("f.avsc", Outcome.of("schema", file).out());
        Path job = write("f.yaml", """
        name: f
        stream: {topic: f, schema: f.avsc}
        joins:
          - merge: {table: {topic: f-table, schema: f.avsc, format: json}, on: k}
        output: {topic: f-out}
        """);
        kmerge("load", "f", file).lines();
        kmerge("load", "f-table", file, "--format", "json").lines();
        kmerge("load", "f-out", write("f-out.csv", "k,v_x,v_y\n1,x,y\n")).lines();
        kmerge("load", "f-out-unmatched", write("none.csv", "k\n")).lines();
        assertThat(kmerge("dump", "f", "--topology", job).lines()).containsExactly("k,v", "1,x");
        assertThat(kmerge("dump", "f-table", "--topology", job).lines()).containsExactly("k,v", "1,x");
        assertThat(kmerge("dump", "f-table").lines()).containsExactly("k,v", "1,x");
        assertThat(kmerge("dump", "f-out", "--topology", job).lines()).containsExactly("k,v_x,v_y", "1,x,y");
        assertThat(kmerge("dump", "f-out-unmatched", "--topology", job).out()).startsWith("reason,join,key,");
        assertThat(kmerge("dump", "f-ot", "--topology", job).failure(2)).contains("Did you mean 'f-out'?");
    }

    @Test
    void aNewTopicTakesManyBatchesAtOnceAndInOrder() throws IOException {
        List<String> keys = IntStream.range(0, 5000).mapToObj(row -> "k" + row).toList();
        Path file = write(
                "many.csv",
                keys.stream().map(key -> key + "," + "x".repeat(200)).collect(joining("\n", "k,v\n", "\n")));
        for (int topic = 0; topic < 5; topic++) {
            kmerge("load", "many-" + topic, file, "--key", "k").lines();
            assertThat(keysOf("many-" + topic)).isEqualTo(keys);
        }
    }

    @Test
    void aBadFileLoadsNothing() throws IOException {
        Path ragged = write("d.csv", "a,b\n" + "1,2\n".repeat(1000) + "3\n");
        assertThat(kmerge("load", "d", ragged).failure(1)).contains("line 1002");
        assertThat(kmerge("dump", "d").failure(1)).contains("does not exist");
        Path large = write("e.csv", "a,b\n1,x\n2," + "x".repeat(2 << 20) + "\n");
        assertThat(kmerge("load", "e", large).failure(1)).contains("line 3", "max.message.bytes");
        assertThat(keysOf("e")).isEmpty();
    }
}
