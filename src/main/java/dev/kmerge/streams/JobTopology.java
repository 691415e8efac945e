package dev.kmerge.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.FreshStore;
import dev.kmerge.join.Indexer;
import dev.kmerge.join.SortedStore;
import dev.kmerge.join.TableReader;
import dev.kmerge.join.Tally;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * A job as a Kafka Streams topology, in three parts.
 *
 * <pre>
 * tables   ─▶ read  ─▶ changes topic
 * changes  ─▶ index ─▶ one index topic for each join
 * readings, the shuffle topic and each index's KTable ─▶ join ─▶ output, unmatched, shuffle
 * </pre>
 */
public final class JobTopology {
    // A task takes the record with the earliest time first, and a table's must come before any reading.
    private static final TimestampExtractor FIRST = (record, partitionTime) -> 0;
    private static final TimestampExtractor AFTER_TABLES = (record, partitionTime) -> Math.max(1, record.timestamp());

    private static final int EXPECTED_ROWS = 10_000_000; // for 5 MB of filters

    private final Setup setup;
    private final JobTopics topics;
    private final StreamsBuilder builder = new StreamsBuilder();

    private JobTopology(Setup setup) {
        this.setup = setup;
        this.topics = new JobTopics(setup.plan().job());
    }

    public static Topology build(Plan plan, Formats formats, Supplier<Limits> limits, Tally tally, Host host) {
        Caches caches = new Caches();
        JobTopology topology =
                new JobTopology(new Setup(plan, formats, limits, tally, host, caches, new Broadcasts(caches)));
        topology.readTables();
        topology.indexTables();
        topology.joinReadings();
        Properties optimized = new Properties();
        optimized.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS);
        return topology.builder.build(optimized);
    }

    /** This part keeps no state, so a table may gain partitions. */
    private void readTables() {
        process("read", builder.stream(topics.tables(), bytes("tables", AFTER_TABLES)), List.of(), context -> {
            TopicOutlet outlet = new TopicOutlet(setup, context);
            ListMultimap<String, TableReader> readers = ArrayListMultimap.create();
            for (Join join : setup.plan().job().joins()) {
                readers.put(
                        join.table().topic(),
                        new TableReader(setup.plan(), readers.size(), setup.formats(), outlet, setup.tally()));
            }
            return tableWork(context, outlet, record -> {
                for (TableReader reader :
                        readers.get(context.recordMetadata().orElseThrow().topic())) {
                    Origins.forEach(record, context, reader::accept);
                    reader.flush();
                }
            });
        });
    }

    private void indexTables() {
        builder.addStateStore(store(JobTopics.ROWS_STORE));
        process(
                "index",
                builder.stream(topics.changes(), bytes("changes", AFTER_TABLES)),
                List.of(JobTopics.ROWS_STORE),
                context -> {
                    TopicOutlet outlet = new TopicOutlet(setup, context);
                    SortedStore rows = FreshStore.over(
                            StoreView.of(context.getStateStore(JobTopics.ROWS_STORE)),
                            EXPECTED_ROWS / outlet.partitions());
                    Indexer indexer = new Indexer(
                            setup.plan(), setup.formats(), context.taskId().partition(), rows, outlet, outlet);
                    return tableWork(
                            context,
                            outlet,
                            record -> Origins.forEach(
                                    record, context, pack -> indexer.receive(requireNonNull(pack.value()))));
                });
    }

    private Handler tableWork(ProcessorContext<?, ?> context, TopicOutlet outlet, Handler work) {
        CommitPace pace = setup.host().pace();
        return record -> {
            work.handle(record);
            outlet.flush();
            pace.indexed(context.currentSystemTimeMs(), context::commit);
        };
    }

    private void joinReadings() {
        builder.addStateStore(store(JobTopics.HELD_STORE));
        List<String> stores = new ArrayList<>(List.of(JobTopics.HELD_STORE));
        KStream<Bytes, byte[]> input = builder.stream(
                List.of(setup.plan().job().stream().topic(), topics.shuffle()), bytes("readings", AFTER_TABLES));
        for (int i = 0; i < setup.plan().joins().size(); i++) {
            int join = i;
            String store = JobTopics.indexStore(join);
            if (setup.plan().joins().get(join).isBroadcast()) {
                builder.addGlobalStore(
                        store(store),
                        topics.index(join),
                        bytes(store, FIRST),
                        () -> setup.broadcasts().keeper(join));
            } else {
                KTable<Bytes, byte[]> table = builder.table(
                        topics.index(join),
                        bytes(store, FIRST),
                        Materialized.<Bytes, byte[]>as(
                                        setup.host().stores().track(Stores.persistentTimestampedKeyValueStore(store)))
                                .withCachingDisabled());
                input = input.merge(table.toStream());
                stores.add(store);
            }
        }
        process("join", input, stores, context -> new JoinTask(setup, context));
    }

    /** Ends a part with its processor, and one sink for whatever topics that writes. */
    private void process(
            String name,
            KStream<Bytes, byte[]> input,
            List<String> stores,
            Function<ProcessorContext<byte[], ProducerRecord<byte[], byte[]>>, Handler> start) {
        Serde<ProducerRecord<byte[], byte[]>> values = Serdes.serdeFrom(
                (topic, record) -> record.value(), (topic, bytes) -> new ProducerRecord<>(topic, bytes));
        input.process(Handler.processors(setup.host(), start), Named.as(name), stores.toArray(String[]::new))
                .to(
                        (key, record, context) -> record.topic(),
                        Produced.with(Serdes.ByteArray(), values).withName(name + "-sink"));
    }

    private static Consumed<Bytes, byte[]> bytes(String name, TimestampExtractor time) {
        return Consumed.with(Serdes.Bytes(), Serdes.ByteArray())
                .withTimestampExtractor(time)
                .withName(name);
    }

    private StoreBuilder<KeyValueStore<Bytes, byte[]>> store(String name) {
        return Stores.keyValueStoreBuilder(
                setup.host().stores().track(Stores.persistentKeyValueStore(name)), Serdes.Bytes(), Serdes.ByteArray());
    }
}
