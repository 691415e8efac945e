package dev.kmerge.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.problem.Misuse;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a topology file's joins in memory, on a clock that the test moves. Rows go in and come out as maps from column to
 * value, spelled as in JSON, whatever the topics' formats are.
 */
public final class TopologyTester {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<Map<String, @Nullable Object>> ROW = new TypeReference<>() {};

    /** What matters of a dead letter in a test; the fields are those of the unmatched topic. */
    public record Miss(
            String reason, @Nullable String join, @Nullable String key, String detail) {}

    private final Map<String, Long> nextOffsets = new LinkedHashMap<>();
    private final LocalJob job;

    TopologyTester(Path topology, int partitions, long cacheBytes) {
        Formats formats = new Formats(Map.of());
        Plan plan = Plan.read(topology, formats);
        Job written = plan.job();
        List<Join> joins = plan.joins().stream()
                .map(join -> join.spec().withTable(asJson(join.spec().table(), join.right())))
                .toList();
        Sink output = new Sink(written.output().topic(), Format.JSON);
        Job inJson =
                new Job(written.name(), asJson(written.stream(), plan.stream()), joins, output, written.unmatched());
        job = new LocalJob(
                Plan.of(inJson, formats, new Mistakes(topology.toString())), formats, partitions, cacheBytes);
        new JobTopics(written).sources().forEach(topic -> nextOffsets.put(topic, 0L));
    }

    /** Reads and checks the file, each of whose sources must name a {@code schema}. */
    public static TopologyTester of(Path topology) {
        return new TopologyTester(topology, 1, Long.MAX_VALUE);
    }

    private static Source asJson(Source source, RowSchema row) {
        return new Source(
                source.topic(),
                Format.JSON,
                row.schema(),
                Source.Envelope.NONE,
                null,
                source.keyFormat(),
                source.primaryKey(),
                source.start(),
                source.lines());
    }

    /** Writes a row without a record key to the stream or to a table. */
    public TopologyTester send(String topic, Map<String, ?> row) {
        return send(topic, null, row);
    }

    /** Writes a record to the stream or to a table. A null row is a tombstone. */
    public TopologyTester send(String topic, @Nullable String recordKey, @Nullable Map<String, ?> row) {
        Long offset = nextOffsets.computeIfPresent(topic, (_, next) -> next + 1);
        if (offset == null) {
            throw new Misuse("The job does not read '" + topic + "'. " + Nearest.hint(topic, nextOffsets.keySet()));
        }
        byte[] key = recordKey == null ? null : recordKey.getBytes(UTF_8);
        byte[] value = row == null ? null : JSON.valueToTree(row).toString().getBytes(UTF_8);
        job.accept(new SourceRecord(topic, 0, offset - 1, job.now(), key, value, List.of()));
        return this;
    }

    /** Lets time pass, so that waiting readings miss and silent table rows go out. */
    public TopologyTester advance(Duration time) {
        job.advance(time);
        return this;
    }

    /** Starts the joins again from their stored state, as after a crash. */
    public TopologyTester restart() {
        job.start();
        return this;
    }

    /** All output rows so far, in order. */
    public List<Map<String, @Nullable Object>> rows() {
        List<Map<String, @Nullable Object>> rows = new ArrayList<>();
        try {
            for (byte[] row : job.rows()) {
                rows.add(JSON.readValue(row, ROW));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    /** All dead letters so far, in order. */
    public List<Miss> misses() {
        return job.letters().stream()
                .map(letter -> new Miss(letter.reason().toString(), letter.join(), letter.key(), letter.detail()))
                .toList();
    }
}
