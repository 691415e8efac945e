package dev.kmerge.demo;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Prints the rows and dead letters that the job commits from now on, and remembers which kinds it has seen. */
final class Echo implements AutoCloseable {
    static final String REPLAYED = "replayed";

    private static final String COLUMNS = "  %-8s  %-9s  %4s  %11s  %-7s  %s%n";
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneId.systemDefault());

    private final Cluster cluster;
    private final PrintWriter out;
    private final Instant since = Instant.now();
    private final List<Watch> watches;
    private final SetMultimap<String, String> stationsByOutcome = HashMultimap.create();

    Echo(Cluster cluster, Plan plan, PrintWriter out) {
        this.cluster = cluster;
        this.out = out;
        Schema deadLetter = new Schema.Parser().parse(DemoFiles.text("schemas/unmatched.avsc"));
        watches = List.of(
                new Watch(plan.job().output().topic(), plan.output().schema(), this::printRow),
                new Watch(plan.job().unmatched().topic(), deadLetter, (letter, headers) -> printDeadLetter(letter)));
    }

    /** Prints what arrives within a moment. */
    void poll() {
        watches.forEach(Watch::poll);
        out.flush();
    }

    /**
     * Whether each of the stations has had this outcome: a value of {@code _merge}, {@link #REPLAYED} or a dead
     * letter's reason.
     */
    boolean saw(String outcome, String... stations) {
        return stationsByOutcome.get(outcome).containsAll(List.of(stations));
    }

    private void printRow(GenericRecord row, Headers headers) {
        String merge = row.get("_merge").toString();
        // With a single join, only a replay gives a matched row this header.
        boolean isReplayed = merge.equals("both") && headers.lastHeader("kmerge.source") != null;
        if (stationsByOutcome.isEmpty()) {
            out.printf(
                    COLUMNS,
                    row.getSchema().getFields().stream().map(Schema.Field::name).toArray());
        }
        out.printf(
                COLUMNS,
                CLOCK.format(Instant.ofEpochMilli((long) row.get("time"))),
                quoted(row.get("station")),
                row.get("temp"),
                row.get("elevation_m"),
                row.get("zone"),
                isReplayed ? merge + ", " + REPLAYED : merge);
        stationsByOutcome.put(isReplayed ? REPLAYED : merge, row.get("station").toString());
    }

    private void printDeadLetter(GenericRecord letter) {
        out.printf("  dead letter: %s for %s%n", letter.get("reason"), quoted(letter.get("key")));
        stationsByOutcome.put(letter.get("reason").toString(), String.valueOf(letter.get("key")));
    }

    /** As JSON, so that a stray space shows. */
    private static String quoted(@Nullable Object text) {
        return GenericData.get().toString(text);
    }

    @Override
    public void close() {
        watches.forEach(Watch::close);
    }

    /** One of the job's own topics, which exists only once the job has started. */
    private final class Watch {
        private final String topic;
        private final DatumReader<GenericRecord> avro;
        private final BiConsumer<GenericRecord, Headers> print;
        private @Nullable TopicReader reader;

        Watch(String topic, Schema schema, BiConsumer<GenericRecord, Headers> print) {
            this.topic = topic;
            this.print = print;
            avro = new GenericDatumReader<>(schema);
        }

        void poll() {
            if (reader != null) {
                reader.poll(record -> print.accept(decode(record.value()), record.headers()));
            } else if (cluster.topics().find(topic).isPresent()) {
                reader = new TopicReader(cluster, topic);
                reader.seek(since);
            }
        }

        private GenericRecord decode(byte[] value) {
            try {
                return avro.read(null, DecoderFactory.get().binaryDecoder(value, null));
            } catch (IOException | AvroRuntimeException e) {
                throw new Failure("The topic '" + topic + "' holds records that are not the demo's.", e);
            }
        }

        void close() {
            if (reader != null) {
                reader.close();
            }
        }
    }
}
