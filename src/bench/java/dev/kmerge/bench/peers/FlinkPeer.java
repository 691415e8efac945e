package dev.kmerge.bench.peers;

import static java.util.stream.Collectors.joining;

import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.cli.Logging;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Join;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.formats.avro.typeutils.AvroSchemaConverter;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** Flink SQL's temporal left join with one table, exactly-once, on heap state with object reuse. */
public final class FlinkPeer {
    private static final String TIME = "record_time";

    private final Brief brief;

    private FlinkPeer(Brief brief) {
        this.brief = brief;
    }

    public static void main(String[] args) throws ExecutionException, InterruptedException {
        Logging.configure();
        new FlinkPeer(Brief.of(args)).run();
        Thread.currentThread().join(); // like every contender, it stays until it is stopped
    }

    private void run() throws ExecutionException, InterruptedException {
        Job job = brief.job();
        Join join = job.joins().get(0);
        String leftKey = join.leftKeys().get(0);
        String rightKey = join.rightKeys().get(0);
        Schema readings = Brief.schemaOf(job.stream());
        Schema stations = Brief.schemaOf(join.table());
        Layout rows = Layout.of(readings).joinedWith(stations, leftKey, rightKey);

        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(settings()));
        // A source that ends moves its watermark to the end of time, so neither side waits on a quiet topic.
        flink.createTemporaryTable(
                "readings",
                topic("kafka", job.stream().topic(), Brief.TUNED_CONSUMER)
                        .schema(columns(readings).watermark(TIME, TIME).build())
                        .option("scan.startup.mode", "earliest-offset")
                        .option("scan.bounded.mode", "latest-offset")
                        .build());
        flink.createTemporaryTable(
                "stations",
                topic("upsert-kafka", join.table().topic(), Brief.TUNED_CONSUMER)
                        .schema(columns(stations)
                                .watermark(TIME, TIME + " - INTERVAL '0.001' SECOND")
                                .primaryKey(rightKey)
                                .build())
                        .option("key.format", "raw")
                        .option("scan.bounded.mode", "latest-offset")
                        .build());
        flink.createTemporaryTable(
                "joined",
                topic("kafka", job.output().topic(), Brief.TUNED_PRODUCER)
                        .schema(columns(rows.schema()).build())
                        .option("key.format", "raw")
                        .option("key.fields", leftKey)
                        .option("sink.delivery-guarantee", "exactly-once")
                        .option("sink.transactional-id-prefix", job.name())
                        .option("properties.transaction.timeout.ms", "600000")
                        .build());
        String selected = Stream.concat(
                        rows.left().stream().map(field -> "r.`" + field.name() + "`"),
                        rows.carried().stream().map(field -> "s.`" + field.name() + "`"))
                .collect(joining(", "));
        flink.executeSql("""
                INSERT INTO joined SELECT %1$s, r.%2$s FROM readings r
                LEFT JOIN stations FOR SYSTEM_TIME AS OF r.%2$s s ON r.`%3$s` = s.`%4$s`
                """.formatted(selected, TIME, leftKey, rightKey)).await();
    }

    private Map<String, String> settings() {
        Map<String, String> settings = new HashMap<>();
        settings.put("parallelism.default", Integer.toString(brief.threads()));
        settings.put("pipeline.object-reuse", "true");
        settings.put("pipeline.auto-watermark-interval", "50 ms");
        settings.put("state.backend.type", "hashmap");
        settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
        settings.put("execution.checkpointing.interval", "10 s");
        settings.put(
                "execution.checkpointing.dir", Path.of(brief.stateDir()).toUri().toString());
        settings.put("restart-strategy.type", "none");
        for (String listener : List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
            settings.put(listener, EmbeddedBroker.HOST);
        }
        return settings;
    }

    private TableDescriptor.Builder topic(String connector, String topic, Map<String, String> tuning) {
        TableDescriptor.Builder table = TableDescriptor.forConnector(connector)
                .option("topic", topic)
                .option("value.format", "avro")
                .option("properties.bootstrap.servers", brief.servers());
        tuning.forEach((name, value) -> table.option("properties." + name, value));
        return table;
    }

    private static org.apache.flink.table.api.Schema.Builder columns(Schema row) {
        return org.apache.flink.table.api.Schema.newBuilder()
                .fromRowDataType(AvroSchemaConverter.convertToDataType(row.toString()))
                .columnByMetadata(TIME, DataTypes.TIMESTAMP_LTZ(3), "timestamp");
    }
}
