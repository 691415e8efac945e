package dev.kmerge.streams.topology;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.index.Indexer;
import dev.kmerge.join.index.TableReader;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.store.BloomFilteredStore;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import dev.kmerge.streams.state.StoreView;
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
 * readings, the repartition topic and each index's KTable ─▶ join ─▶ output, unmatched, repartition
 * </pre>
 */
public final class JobTopology {
    // A task takes the record with the earliest time first, and a table's must come before any reading.
    private static final TimestampExtractor FIRST = (record, partitionTime) -> 0;
    private static final TimestampExtractor AFTER_TABLES = (record, partitionTime) -> Math.max(1, record.timestamp());

    private static final int EXPECTED_ROWS = 10_000_000; // for 5 MB of filters

    private final TopologyContext shared;
    private final JobTopics topics;
    private final StreamsBuilder builder = new StreamsBuilder();

    private JobTopology(TopologyContext shared) {
        this.shared = shared;
        this.topics = new JobTopics(shared.plan().job());
    }

    public static Topology build(
            Plan plan, Formats formats, Supplier<Limits> limits, JobMetrics metrics, TopologyHost host) {
        CacheBudget caches = new CacheBudget();
        JobTopology topology = new JobTopology(
                new TopologyContext(plan, formats, limits, metrics, host, caches, new BroadcastTables(caches)));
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
            TopicRecordCollector collector = new TopicRecordCollector(shared, context);
            ListMultimap<String, TableReader> readers = ArrayListMultimap.create();
            for (Join join : shared.plan().job().joins()) {
                readers.put(
                        join.table().topic(),
                        new TableReader(shared.plan(), readers.size(), shared.formats(), collector, shared.metrics()));
            }
            return tableWork(context, collector, record -> {
                for (TableReader reader :
                        readers.get(context.recordMetadata().orElseThrow().topic())) {
                    SourceRecords.forEach(record, context, reader::accept);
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
                    TopicRecordCollector collector = new TopicRecordCollector(shared, context);
                    SortedStore rows = BloomFilteredStore.over(
                            StoreView.of(context.getStateStore(JobTopics.ROWS_STORE)),
                            EXPECTED_ROWS / collector.partitions());
                    Indexer indexer = new Indexer(
                            shared.plan(), shared.formats(), context.taskId().partition(), rows, collector, collector);
                    return tableWork(
                            context,
                            collector,
                            record -> SourceRecords.forEach(
                                    record, context, pack -> indexer.receive(requireNonNull(pack.value()))));
                });
    }

    private TaskHandler tableWork(ProcessorContext<?, ?> context, TopicRecordCollector collector, TaskHandler work) {
        CommitPace pace = shared.host().pace();
        return record -> {
            work.handle(record);
            collector.flush();
            pace.indexed(context.currentSystemTimeMs(), context::commit);
        };
    }

    private void joinReadings() {
        builder.addStateStore(store(JobTopics.HELD_STORE));
        List<String> stores = new ArrayList<>(List.of(JobTopics.HELD_STORE));
        KStream<Bytes, byte[]> input = builder.stream(
                List.of(shared.plan().job().stream().topic(), topics.repartitionTopic()),
                bytes("readings", AFTER_TABLES));
        for (int i = 0; i < shared.plan().joins().size(); i++) {
            int join = i;
            String store = JobTopics.indexStore(join);
            if (shared.plan().joins().get(join).isBroadcast()) {
                builder.addGlobalStore(
                        store(store),
                        topics.index(join),
                        bytes(store, FIRST),
                        () -> shared.broadcasts().keeper(join));
            } else {
                KTable<Bytes, byte[]> table = builder.table(
                        topics.index(join),
                        bytes(store, FIRST),
                        Materialized.<Bytes, byte[]>as(
                                        shared.host().stores().track(Stores.persistentTimestampedKeyValueStore(store)))
                                .withCachingDisabled());
                input = input.merge(table.toStream());
                stores.add(store);
            }
        }
        process("join", input, stores, context -> new JoinTask(shared, context));
    }

    /** Ends a part with its processor, and one sink for whatever topics that writes. */
    private void process(
            String name,
            KStream<Bytes, byte[]> input,
            List<String> stores,
            Function<ProcessorContext<byte[], ProducerRecord<byte[], byte[]>>, TaskHandler> start) {
        Serde<ProducerRecord<byte[], byte[]>> values = Serdes.serdeFrom(
                (topic, record) -> record.value(), (topic, bytes) -> new ProducerRecord<>(topic, bytes));
        input.process(TaskHandler.processors(shared.host(), start), Named.as(name), stores.toArray(String[]::new))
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
                shared.host().stores().track(Stores.persistentKeyValueStore(name)), Serdes.Bytes(), Serdes.ByteArray());
    }
}
