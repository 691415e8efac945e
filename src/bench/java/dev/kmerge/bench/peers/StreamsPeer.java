package dev.kmerge.bench.peers;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.cli.Logging;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Join;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.apache.kafka.streams.state.Stores;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** The left join as the Kafka Streams DSL has it, exactly-once. */
public final class StreamsPeer<V> {
    private enum Kind {
        DSL_DEFAULT,
        KTABLE,
        ROCKSDB_KTABLE,
        VERSIONED_KTABLE,
        GLOBAL_KTABLE,
        COPY
    }

    private static final Serde<byte[]> BYTES = Serdes.ByteArray();
    private static final Duration HISTORY = Duration.ofDays(7);

    private final Brief brief;
    private final Kind kind;
    private final Function<Schema, Rows<V>> format;
    private final StreamsBuilder builder = new StreamsBuilder();

    private StreamsPeer(Brief brief, Function<Schema, Rows<V>> format) {
        this.brief = brief;
        this.format = format;
        kind = Kind.valueOf(brief.contender());
    }

    public static void main(String[] args) {
        Logging.configure();
        Brief brief = Brief.of(args);
        if (brief.job().stream().format() == Format.JSON) {
            new StreamsPeer<>(brief, schema -> new JsonRows(Layout.of(schema))).start();
        } else {
            new StreamsPeer<>(brief, AvroRows::new).start();
        }
    }

    private void start() {
        if (kind == Kind.COPY) {
            builder.stream(brief.job().stream().topic(), Consumed.with(BYTES, BYTES))
                    .to(brief.job().output().topic(), Produced.with(BYTES, BYTES));
        } else {
            addJoins();
        }
        if (EnumSet.of(Kind.KTABLE, Kind.ROCKSDB_KTABLE, Kind.VERSIONED_KTABLE).contains(kind)) {
            markTablesAsRead();
        }
        Properties settings = settings();
        KafkaStreams streams = new KafkaStreams(builder.build(settings), settings);
        streams.setUncaughtExceptionHandler(thrown -> {
            System.err.println(Throwables.getStackTraceAsString(thrown));
            return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
    }

    private void addJoins() {
        Rows<V> rows = format.apply(Brief.schemaOf(brief.job().stream()));
        KStream<byte[], V> stream = builder.stream(brief.job().stream().topic(), Consumed.with(BYTES, rows.serde()));
        boolean keyed = brief.keyed();
        for (Join join : brief.job().joins()) {
            Rows<V> left = rows;
            String column = join.leftKeys().get(0);
            Schema table = Brief.schemaOf(join.table());
            Consumed<byte[], V> consumed =
                    Consumed.with(BYTES, format.apply(table).serde());
            KeyValueMapper<byte[], V, byte[]> key = keyed ? (own, row) -> own : (own, row) -> left.key(row, column);
            rows = left.joinedWith(table, column, join.rightKeys().get(0));
            if (kind == Kind.GLOBAL_KTABLE) {
                stream = stream.leftJoin(
                        builder.globalTable(join.table().topic(), consumed, store(join.name())), key, rows::join);
            } else {
                stream = (keyed ? stream : stream.selectKey(key))
                        .leftJoin(
                                builder.table(join.table().topic(), consumed, store(join.name())),
                                rows::join,
                                Joined.with(BYTES, left.serde(), null));
            }
            keyed = false;
        }
        stream.to(brief.job().output().topic(), Produced.with(BYTES, rows.serde()));
    }

    private Materialized<byte[], V, KeyValueStore<Bytes, byte[]>> store(String name) {
        return switch (kind) {
            case KTABLE, GLOBAL_KTABLE ->
                Materialized.<byte[], V>as(Stores.inMemoryKeyValueStore(name)).withCachingDisabled();
            case VERSIONED_KTABLE -> Materialized.as(Stores.persistentVersionedKeyValueStore(name, HISTORY, HISTORY));
            default -> Materialized.as(name);
        };
    }

    /**
     * A tuned KTable has its own topic as its changelog, and restores it up to the committed offsets before it joins.
     * That is its fastest way to load, and lets it run without idling and yet make no false miss.
     */
    private void markTablesAsRead() {
        try (Cluster cluster = new Cluster(Map.of("bootstrap.servers", brief.servers()))) {
            List<TopicPartition> partitions = brief.job().joins().stream()
                    .flatMap(join -> cluster.topics().partitions(join.table().topic()).stream())
                    .toList();
            Map<TopicPartition, Long> ends =
                    cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
            cluster.await(cluster.admin()
                    .alterConsumerGroupOffsets(brief.job().name(), Maps.transformValues(ends, OffsetAndMetadata::new))
                    .all());
        }
    }

    private Properties settings() {
        Properties settings = new Properties();
        settings.put("application.id", brief.job().name());
        settings.put("bootstrap.servers", brief.servers());
        settings.put("state.dir", brief.stateDir());
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("num.stream.threads", brief.threads());
        if (kind != Kind.DSL_DEFAULT) {
            settings.putAll(Brief.TUNED_PRODUCER);
            settings.putAll(Brief.TUNED_CONSUMER);
            settings.put("buffered.records.per.partition", 20_000);
            settings.put("commit.interval.ms", 500);
            settings.put("max.task.idle.ms", -1);
            settings.put("topology.optimization", "all");
            settings.put("statestore.cache.max.bytes", 128 << 20);
            settings.put("rocksdb.config.setter", RoomyRocksDb.class);
        }
        return settings;
    }

    /** One large block cache for all stores, and fewer flushes while they load. Streams adds a Bloom filter itself. */
    public static final class RoomyRocksDb implements RocksDBConfigSetter {
        private static final LRUCache BLOCKS = new LRUCache(1L << 30);

        @Override
        public void setConfig(String store, Options options, Map<String, Object> settings) {
            options.setTableFormatConfig(((BlockBasedTableConfig) options.tableFormatConfig()).setBlockCache(BLOCKS));
            options.setWriteBufferSize(64L << 20);
        }

        @Override
        public void close(String store, Options options) {}
    }
}
