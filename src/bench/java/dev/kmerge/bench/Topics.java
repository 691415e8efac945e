package dev.kmerge.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kmerge.bench.Dataset.Feed;
import dev.kmerge.bench.Dataset.Placement;
import dev.kmerge.bench.Dataset.Table;
import dev.kmerge.bench.peers.AvroRows;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.yaml.snakeyaml.Yaml;

/** A dataset as it lies in Kafka, until closed. */
final class Topics implements AutoCloseable {
    private static final int CHUNK = 20_000;
    /** Unkeyed readings fill one partition's batch at a time, as a producer's would. */
    private static final int STICKY_RUN = 200;

    final Stage stage;
    final Dataset data;
    private final String prefix;

    Topics(Stage stage, Dataset data) {
        this.stage = stage;
        this.data = data;
        prefix = stage.newName("data");
        data.tables().forEach(table -> write(table.rows(), Placement.KEYED));
        write(data.readings(), data.placement());
    }

    String nameOf(Feed feed) {
        return prefix + "-" + feed.name();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the topic's end offsets tell whether all were taken
    private void write(Feed feed, Placement placement) {
        stage.createTopic(nameOf(feed), data.partitions());
        IntFunction<ProducerRecord<byte[], byte[]>> records = records(feed, placement);
        try (Producer<byte[], byte[]> producer = stage.cluster.producer(Map.of("linger.ms", 100))) {
            for (int from = 0; from < feed.count(); from += CHUNK) {
                IntStream.range(from, Math.min(feed.count(), from + CHUNK))
                        .parallel()
                        .mapToObj(records)
                        .toList()
                        .forEach(producer::send);
            }
        }
        long written =
                sum(stage.ends(stage.cluster.topics().partitions(nameOf(feed))).values());
        if (written != feed.count()) {
            throw new Failure("The broker took " + written + " of " + feed.count() + " " + feed.name() + ".");
        }
    }

    static long sum(Collection<Long> offsets) {
        return offsets.stream().mapToLong(Long::longValue).sum();
    }

    /** The feed's records by their number. */
    IntFunction<ProducerRecord<byte[], byte[]>> records(Feed feed, Placement placement) {
        String topic = nameOf(feed);
        Function<GenericRecord, byte[]> encoder = encoder(feed);
        return number -> {
            GenericRecord row = feed.row().apply(number);
            byte[] key = placement == Placement.UNKEYED ? null : AvroRows.keyOf(row, feed.key());
            Integer partition = switch (placement) {
                case KEYED -> null;
                case UNKEYED -> number / STICKY_RUN % data.partitions();
                case CRC32 -> {
                    CRC32 crc = new CRC32();
                    crc.update(requireNonNull(key));
                    yield (int) (crc.getValue() % data.partitions());
                }
            };
            return new ProducerRecord<>(
                    topic, partition, feed.timestamp().applyAsLong(number), key, encoder.apply(row));
        };
    }

    private Function<GenericRecord, byte[]> encoder(Feed feed) {
        AvroRows avro = new AvroRows(feed.schema());
        return switch (data.format()) {
            case AVRO -> avro::encode;
            case JSON -> row -> row.toString().getBytes(UTF_8);
            case AVRO_CONFLUENT -> {
                int id = stage.registry.register(
                        nameOf(feed) + "-value", feed.schema().toString());
                byte[] frame = ByteBuffer.allocate(5).put((byte) 0).putInt(id).array();
                yield row -> com.google.common.primitives.Bytes.concat(frame, avro.encode(row));
            }
        };
    }

    /** Writes the topology file of one contender's job into {@code folder}, with the schemas beside it. */
    Path topology(Path folder, String job, String output, Contender contender) throws IOException {
        List<Object> joins = new ArrayList<>();
        for (Table table : data.tables()) {
            Map<String, Object> join = new HashMap<>(
                    table.asOf()
                            ? Map.of("by", table.leftKey(), "left_on", "time", "right_on", "valid_from")
                            : Map.of(
                                    "left_on",
                                    table.leftKey(),
                                    "right_on",
                                    table.rows().key(),
                                    "how",
                                    "left",
                                    "validate",
                                    "many_to_one"));
            join.put("table", source(folder, table.rows()));
            join.putAll(contender.joinKeys);
            joins.add(Map.of(table.asOf() ? "merge_asof" : "merge", join));
        }
        Map<String, Object> topology = Map.of(
                "name",
                job,
                "stream",
                source(folder, data.readings()),
                "joins",
                joins,
                "output",
                Map.of("topic", output));
        return Files.writeString(folder.resolve("topology.yaml"), new Yaml().dump(topology));
    }

    private Map<String, String> source(Path folder, Feed feed) throws IOException {
        String schema = feed.name() + ".avsc";
        Files.writeString(folder.resolve(schema), feed.schema().toString());
        return Map.of(
                "topic", nameOf(feed), "schema", schema, "format", data.format().toString());
    }

    @Override
    public void close() {
        stage.deleteTopics(prefix);
    }
}
