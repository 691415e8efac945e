package dev.kmerge.join.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.index.Indexer;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.pending.PendingRecordPack;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.Plan;
import dev.kmerge.testing.Topologies;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens all that format 1 stores, from a sample that must never be written again. The job that wrote it had joined two
 * tables, and stopped with readings held, a reading and table changes in its queues, and a station still silent.
 */
class StoredFormatTest implements RecordCollector {
    private final Map<String, MemoryStore> stores = new HashMap<>();
    private final List<String> rows = new ArrayList<>();
    private final List<DeadLetter> letters = new ArrayList<>();
    private JoinChain chain;

    static Path topology(Path folder, String added) {
        return Topologies.write(
                folder,
                "v1",
                "<readings: " + Topologies.READING + added + ">",
                "merge: {table: {<stations: station:string zone:string" + added
                        + ">, primary_key: station}, on: station, validate: '1:m'}",
                "merge: {table: {<zones: zone:string frost:double>}, on: zone, how: outer}");
    }

    private MemoryStore store(String name) {
        return stores.computeIfAbsent(name, _ -> new MemoryStore());
    }

    private byte[] only(String name) {
        return store(name).get(new byte[0]);
    }

    @BeforeEach
    void loadSample() throws IOException {
        for (String line : Resources.readLines(Resources.getResource("format-1.tsv"), UTF_8)) {
            List<String> parts = Splitter.on('\t').splitToList(line);
            store(parts.get(0))
                    .put(
                            HexFormat.of().parseHex(parts.get(1)),
                            Base64.getDecoder().decode(parts.get(2)));
        }
    }

    @Test
    void aJobGoesOnFromItUnderWiderSchemas(@TempDir Path folder) {
        Formats formats = new Formats(Map.of());
        formats.rowSchemas().archiveIn(new RowSchemas.Archive() {
            @Override
            public void save(long id, String schema) {}

            @Override
            public String find(long id) {
                return new String(store("meta").get(("schema/" + id).getBytes(UTF_8)), UTF_8);
            }
        });
        Plan plan = Plan.read(topology(folder, " added:int?"), formats);
        List<Table> tables = IntStream.range(0, 2)
                .mapToObj(join -> Table.of(plan.joins().get(join), store("index-" + join), () -> 1 << 20))
                .toList();
        chain = new JoinChain(
                new JoinContext(plan, formats, 0, store("held"), tables, this, new JobMetrics(plan.job()), false));
        assertThat(chain.waiting()).isEqualTo(2);

        new Indexer(plan, formats, 0, store("rows"), this, this).receive(only("changes"));
        chain.begin(1000);
        chain.receive(only("shuffle"));
        byte[] again = Topologies.encode(plan.stream().schema(), "'coast', 9, null");
        chain.accept(new SourceRecord("v1.readings", 0, 9, 0, null, again, List.of()), Arrival.LIVE);
        chain.end();
        chain.begin(100_000);
        chain.tend(true, true);

        assertThat(rows)
                .containsExactly(
                        "ridge 2 null low null 2.5 at 1 with trace",
                        "hill 3 null high null null at 2 with trace",
                        "null null null silent null 0.0 at 1 with ");
        assertThat(letters)
                .extracting(letter -> letter.reason() + " " + letter.key())
                .containsExactly("duplicate_key coast", "no_match gone", "no_match high");
    }

    @Test
    void itsLayoutAndDeadLetterOpen(@TempDir Path folder) throws IOException {
        Layout stored = new ObjectMapper().readValue(store("meta").get("layout".getBytes(UTF_8)), Layout.class);
        Plan plan = Plan.read(topology(folder, ""), new Formats(Map.of()));
        assertThat(Layout.of(plan, sources(plan)))
                .usingRecursiveComparison()
                .ignoringFields("format")
                .isEqualTo(stored);
        DeadLetter letter = Topologies.letter(only("unmatched"));
        assertThat(letter.reason() + " " + letter.origin().place()).isEqualTo("null_key v1.readings/0/4");
    }

    static Map<String, TopicDescription> sources(Plan plan) {
        List<TopicPartitionInfo> one = List.of(new TopicPartitionInfo(0, null, List.of(), List.of()));
        return Maps.toMap(new JobTopics(plan.job()).sources(), topic -> new TopicDescription(topic, false, one));
    }

    @Test
    void aLaterFormatIsRefusedByName() {
        assertThatThrownBy(() -> PendingRecordPack.unpack(new byte[] {2})).hasMessageContaining("format 2");
    }

    @Override
    public int partitions() {
        return 1;
    }

    @Override
    public int homeOf(byte[] key) {
        return 0;
    }

    @Override
    public int largestInternal() {
        return 1 << 20;
    }

    @Override
    public boolean row(SourceRecord origin, RowSchema rowSchema, Output row, boolean isTraced) {
        return rows.add(Topologies.decode(rowSchema, row.toArray()) + " at " + origin.offset() + " with "
                + origin.headers().stream().map(SourceRecord.Header::name).collect(joining()));
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        letters.add(letter);
    }

    @Override
    public void repartition(int partition, byte[] pack) {
        throw new AssertionError("There is one partition.");
    }

    @Override
    public void change(int partition, byte[] pack) {
        throw new AssertionError("Nothing here is left unfinished.");
    }

    @Override
    public void index(int join, int partition, byte[] id, byte[] stored) {
        store("index-" + join).put(id, stored);
        chain.tableChanged(join, id, stored);
    }
}
