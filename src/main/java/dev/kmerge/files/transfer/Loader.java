package dev.kmerge.files.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicSettings;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Types;
import dev.kmerge.files.infer.CellEncoder;
import dev.kmerge.files.infer.FileColumn;
import dev.kmerge.files.infer.FileProfile;
import dev.kmerge.files.read.AvroNames;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.JsonSheet;
import dev.kmerge.files.read.Sheet;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.Sink;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Writes a file's rows to a topic. It reads the whole file first, so that a bad one loads nothing. */
public final class Loader {
    /** What a batch of one record adds to its key and value, at most. */
    private static final int RECORD_OVERHEAD = 100;

    private interface FieldWriter {
        void write(long line, @Nullable String[] cells, Output out);
    }

    private final Sheet sheet;
    private final Formats formats;
    private final RowSchema rowSchema;
    private final List<FieldWriter> fields = new ArrayList<>();
    private final List<FileColumn> key;
    private final List<Boolean> keyIsNumber;
    private final Output avro = new Output();
    private long unkeyed;

    /** Sets the rows of this load apart from those of any other. */
    private final String loadId =
            Long.toUnsignedString(UUID.randomUUID().getLeastSignificantBits(), Character.MAX_RADIX);

    /** A load in the given schema or, without one, in the schema that fits the file. */
    public Loader(
            DataFile file, @Nullable Schema given, List<String> keyColumns, Formats formats, Consumer<String> notes) {
        this.formats = formats;
        sheet = Sheet.of(file, false, notes);
        List<Integer> keyIndexes = keyColumns.stream().map(sheet::require).toList();
        FileProfile profile = new FileProfile(sheet, column -> true, notes);
        rowSchema = formats.rowSchemas().of(given != null ? given : profile.schema(notes));
        List<String> names = AvroNames.of(sheet.columns());
        Map<String, Integer> unused = new LinkedHashMap<>();
        names.forEach(name -> unused.put(name, unused.size()));
        Set<Integer> numeric = new HashSet<>();
        for (Schema.Field field : rowSchema.schema().getFields()) {
            Integer index = unused.remove(columnOf(field, unused.keySet(), rowSchema.schema()));
            if (index == null) {
                fields.add(absent(field));
                continue;
            }
            profile.requireOneReading(profile.column(index), field.schema());
            fields.add(new CellEncoder(profile.column(index), field.schema())::write);
            if (Set.of("int", "long").contains(Types.describe(field.schema()))) {
                numeric.add(index);
            }
        }
        if (!unused.isEmpty()) {
            notes.accept("Not in the schema, so not loaded: " + String.join(", ", unused.keySet()) + ".");
        }
        key = keyIndexes.stream().map(profile::column).toList();
        keyIsNumber = keyIndexes.stream().map(numeric::contains).toList();
    }

    /** The column with the field's name or an alias of it; else one that no field claims, and that differs only in case. */
    private static String columnOf(Schema.Field field, Set<String> columns, Schema schema) {
        return Stream.concat(Stream.of(field.name()), field.aliases().stream())
                .map(AvroNames::of)
                .filter(columns::contains)
                .findFirst()
                .or(() -> columns.stream()
                        .filter(name -> Ascii.equalsIgnoreCase(name, field.name()) && schema.getField(name) == null)
                        .findFirst())
                .orElse("");
    }

    /** Writes the default of a field that the file has no column for. */
    private FieldWriter absent(Schema.Field field) {
        byte[] fallback = Types.fallback(field);
        if (fallback == null) {
            throw new Failure(sheet.file().name() + " has no column '" + field.name() + "', which the schema needs. "
                    + Nearest.hint(field.name(), sheet.columns()));
        }
        return (line, cells, out) -> out.writeFixed(fallback);
    }

    /** Creates the topic if it is missing, and returns the number of rows written. */
    public long load(Cluster cluster, Sink sink, int partitions) {
        long[] largest = {0, 0};
        // A registry learns of the schema only once the file has proved good.
        RowEncoder trial = formats.trialEncoder(sink);
        sheet.scan((line, cells) -> {
            long size = trial.encode(rowSchema, encode(line, cells)).length + (long) keyOf(cells).length;
            if (size > largest[0]) {
                largest[0] = size;
                largest[1] = line;
            }
        });
        RowEncoder encoder = formats.encoder(sink);
        if (cluster.topics().find(sink.topic()).isEmpty()) {
            cluster.topics()
                    .createMissing(List.of(
                            cluster.topics().newTopic(sink.topic(), partitions).configs(TopicSettings.KEPT_FOR_EVER)));
        }
        int limit = largestRecord(cluster, sink.topic());
        if (largest[0] + RECORD_OVERHEAD > limit) {
            throw sheet.file()
                    .failure(
                            largest[1],
                            "the row takes %d bytes, too many for the topic's max.message.bytes of %d."
                                    .formatted(largest[0], limit));
        }
        return send(cluster, sink.topic(), encoder);
    }

    private static int largestRecord(Cluster cluster, String topic) {
        try {
            return cluster.topics().limitsOf(topic).largestRecord();
        } catch (Failure e) {
            if (e.getCause() instanceof AuthorizationException) {
                return Integer.MAX_VALUE; // one may write to a topic without the right to see its settings
            }
            throw e;
        }
    }

    private long send(Cluster cluster, String topic, RowEncoder encoder) {
        AtomicLong written = new AtomicLong();
        AtomicReference<@Nullable Exception> refused = new AtomicReference<>();
        Callback count = (_, e) -> {
            if (e == null) {
                written.incrementAndGet();
            } else {
                refused.compareAndSet(null, e);
            }
        };
        try (Producer<byte[], byte[]> producer = cluster.producer(Map.of())) {
            sheet.scan((line, cells) -> {
                if (refused.get() == null) {
                    byte[] value = encoder.encode(rowSchema, encode(line, cells));
                    Future<?> _ = producer.send(new ProducerRecord<>(topic, keyOf(cells), value), count);
                }
            });
        } catch (KafkaException e) {
            refused.compareAndSet(null, e);
        }
        Exception refusal = refused.get();
        if (refusal != null) {
            throw new Failure(
                    cluster.explain(refusal).getMessage() + " Rows written before that: " + written + ".", refusal);
        }
        return written.get();
    }

    private Output encode(long line, @Nullable String[] cells) {
        avro.clear();
        for (FieldWriter field : fields) {
            field.write(line, cells, avro);
        }
        return avro;
    }

    /** The key's cell, or several as a JSON array. A row without a key is given one that no other row has. */
    private byte[] keyOf(@Nullable String[] cells) {
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < key.size(); i++) {
            FileColumn column = key.get(i);
            String cell = cells[column.index()];
            if (cell != null && !column.isMissing(cell, !keyIsNumber.get(i))) {
                String number = keyIsNumber.get(i) ? column.number(cell) : null;
                parts.add(
                        number == null
                                ? cell
                                : new BigDecimal(number).toBigInteger().toString());
            }
        }
        if (key.isEmpty() || parts.size() < key.size()) {
            return (loadId + "-" + ++unkeyed).getBytes(UTF_8);
        }
        return (parts.size() == 1
                        ? parts.get(0)
                        : JsonSheet.JSON.valueToTree(parts).toString())
                .getBytes(UTF_8);
    }
}
