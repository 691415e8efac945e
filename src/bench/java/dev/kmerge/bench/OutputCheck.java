package dev.kmerge.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Stopwatch;
import com.google.common.hash.Hashing;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.bench.Dataset.Table;
import dev.kmerge.bench.peers.AvroRows;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Compares the rows that a contender committed for the first readings with those that the dataset calls for, by their
 * count and a checksum that ignores their order. Contenders that pass thereby agree with each other.
 */
final class OutputCheck {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);
    private static final int FRAME_BYTES = 5;

    private static final class Digest {
        long rows;
        long checksum;

        void add(String json) {
            try {
                rows++;
                checksum += Hashing.murmur3_128()
                        .hashBytes(JSON.writeValueAsBytes(JSON.readTree(json)))
                        .asLong();
            } catch (IOException e) {
                throw new Failure("A row is not JSON: " + json, e);
            }
        }
    }

    private final Dataset data;
    private final int readings;
    private final List<AvroRows> stages = new ArrayList<>();
    private final Digest all = new Digest();
    private final Digest matched = new Digest();

    OutputCheck(Dataset data, int readings) {
        this.data = data;
        this.readings = Math.min(readings, data.readings().count());
        AvroRows left = new AvroRows(data.readings().schema());
        for (Table table : data.tables()) {
            left = left.joinedWith(
                    table.rows().schema(), table.leftKey(), table.rows().key());
            stages.add(left);
        }
        IntStream.range(0, this.readings).mapToObj(data.readings().row()).forEach(this::expect);
    }

    private void expect(GenericRecord reading) {
        GenericRecord row = reading;
        boolean missed = false;
        for (int i = 0; i < stages.size(); i++) {
            GenericRecord partner = data.tables().get(i).partner().apply(row);
            missed |= partner == null;
            row = stages.get(i).join(row, partner);
        }
        String json = row.toString();
        all.add(json);
        if (!missed) {
            matched.add(json);
        }
    }

    void verify(Run run) throws IOException {
        Digest expected = run.contender.keepsMisses() ? all : matched;
        Digest found = new Digest();
        Function<byte[], String> decoder = decoder(run);
        java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> each = row -> {
            if (row.timestamp() < Dataset.START + readings) {
                found.add(decoder.apply(row.value()));
            }
        };
        try (TopicReader rows = new TopicReader(run.topics.stage.cluster, run.output)) {
            rows.readToEnd(each);
            Stopwatch silence = Stopwatch.createStarted();
            while (found.rows < expected.rows && silence.elapsed().compareTo(LONGEST_SILENCE) < 0) {
                if (rows.poll(each)) {
                    silence.reset().start();
                }
            }
        }
        if (found.rows != expected.rows || found.checksum != expected.checksum) {
            throw run.failure("wrote %d rows with checksum %x, where %d with checksum %x are right"
                    .formatted(found.rows, found.checksum, expected.rows, expected.checksum));
        }
    }

    private Function<byte[], String> decoder(Run run) throws IOException {
        if (data.format() == Format.JSON) {
            return value -> new String(value, UTF_8);
        }
        AvroRows avro = run.contender.peer != null ? stages.get(stages.size() - 1) : new AvroRows(printedSchema(run));
        int frame = data.format() == Format.AVRO_CONFLUENT ? FRAME_BYTES : 0;
        return value ->
                avro.decode(Arrays.copyOfRange(value, frame, value.length)).toString();
    }

    private static Schema printedSchema(Run run) throws IOException {
        Process check = Stage.kmerge("check", run.topology.toString(), "--print-schema")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (InputStream schema = check.getInputStream()) {
            return new Schema.Parser().parse(schema);
        }
    }
}
