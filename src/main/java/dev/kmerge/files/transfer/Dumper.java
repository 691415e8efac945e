package dev.kmerge.files.transfer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.WriterSchema;
import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.files.read.JsonSheet;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Prints the records of a topic as CSV or JSON Lines. A record that cannot be read is reported, and the rest go on. */
public final class Dumper {
    /** How rows are printed. */
    public enum Style {
        CSV,
        JSON
    }

    private static final int MOST_REPORTED = 10;
    /** Text that a spreadsheet would run. Signed numbers are none. */
    private static final Pattern FORMULA =
            Pattern.compile("\\s*+(?:[=@]|[+-](?!Infinity$|[\\d.]*+(?:[eE][+-]?\\d++)?$))");

    private final @Nullable RowDecoder decoder;

    private final Style style;
    private final PrintWriter out;
    private final CsvPrinter csv;
    private final Consumer<String> notes;
    private final Output json = new Output();
    private final IdentityHashMap<Schema, JsonEncoder> encoders = new IdentityHashMap<>();
    private Set<String> header = Set.of();
    private long deletions;
    private long unreadable;
    private long formulas;

    /**
     * A JSON source needs no schema: its objects are then printed as they are.
     *
     * @param isAsWritten whether rows of earlier schemas keep their own columns, as those of a job's output do
     */
    public Dumper(
            Source source, boolean isAsWritten, Formats formats, Style style, PrintWriter out, Consumer<String> notes) {
        this.style = style;
        this.out = out;
        this.notes = notes;
        decoder = source.format() == Format.JSON && source.schema() == null
                ? null
                : isAsWritten ? formats.decoderAsWritten(source) : formats.decoder(source);

        csv = new CsvPrinter(out);
        if (style == Style.CSV && decoder != null) {
            Stream<Schema> earlier = isAsWritten
                    ? formats.earlierSchemas(source).stream()
                            .map(WriterSchema::schema)
                            .filter(Objects::nonNull)
                    : Stream.of();
            printHeader(Stream.concat(Stream.of(formats.rowSchemaOf(source).schema()), earlier)
                    .flatMap(schema -> schema.getFields().stream())
                    .map(Schema.Field::name)
                    .distinct()
                    .toList());
        }
    }

    public void print(ConsumerRecord<byte[], byte[]> record) {
        try {
            if (decoder == null) {
                printObject(record.value());
            } else {
                printRow(decoder.decode(record.partition(), record.offset(), record.key(), record.value()));
            }
        } catch (BadRecord e) {
            if (++unreadable <= MOST_REPORTED) {
                notes.accept("%s/%d/%d cannot be read: %s."
                        .formatted(record.topic(), record.partition(), record.offset(), e.cause()));
            }
        }
    }

    private void printObject(byte @Nullable [] value) {
        if (value == null) {
            deletions++;
            return;
        }
        JsonNode object = parse(value);
        if (style == Style.JSON) {
            out.append(object.toString()).append('\n');
        } else {
            Map<String, @Nullable String> cells = new LinkedHashMap<>();
            object.properties().forEach(field -> cells.put(field.getKey(), JsonSheet.cell(field.getValue())));
            printCells(cells);
        }
    }

    private static JsonNode parse(byte[] json) {
        try {
            if (JsonSheet.JSON.readTree(json) instanceof ObjectNode object) {
                return object;
            }
        } catch (IOException notJson) {
            // It is refused as other values are.
        }
        throw new BadRecord("it is not a JSON object; for Avro, give --schema, --topology or --schema-registry-url");
    }

    private void printRow(@Nullable Row row) {
        if (row == null) {
            deletions++;
        } else if (style == Style.JSON) {
            out.append(json(row.rowSchema().schema(), new Input(row.bytes(), row.start())))
                    .append('\n');
        } else {
            printCells(cellsOf(row));
        }
    }

    private String json(Schema type, Input value) {
        return encoders.computeIfAbsent(type, _ -> new JsonEncoder(type, JsonEncoder.Times.ISO))
                .text(value, json);
    }

    private Map<String, @Nullable String> cellsOf(Row row) {
        Map<String, @Nullable String> cells = new LinkedHashMap<>();
        for (Schema.Field field : row.rowSchema().schema().getFields()) {
            String value = json(field.schema(), row.at(field.pos()));
            cells.put(field.name(), value.equals("null") ? null : value.startsWith("\"") ? unquote(value) : value);
        }
        return cells;
    }

    private static String unquote(String string) {
        try {
            return string.contains("\\")
                    ? JsonSheet.JSON.readValue(string, String.class)
                    : string.substring(1, string.length() - 1);
        } catch (JsonProcessingException e) {
            throw new BadRecord("a text in it is longer than the limit of 16 MiB");
        }
    }

    private void printHeader(Collection<String> names) {
        header = new LinkedHashSet<>(names);
        csv.print(names.stream().<@Nullable String>map(this::asText).toList());
    }

    private void printCells(Map<String, @Nullable String> cells) {
        if (header.isEmpty()) {
            printHeader(cells.keySet());
        }
        if (!header.containsAll(cells.keySet())) {
            throw new BadRecord("it has columns that the CSV header lacks, which -o json would show");
        }
        csv.print(header.stream()
                .<@Nullable String>map(name -> asText(cells.get(name)))
                .toList());
    }

    /** Whoever can write to the topic chooses its text, and CSV is opened in spreadsheets. */
    private @Nullable String asText(@Nullable String cell) {
        if (cell == null
                || cell.isEmpty()
                || Character.isLetterOrDigit(cell.charAt(0))
                || !FORMULA.matcher(cell).lookingAt()) {
            return cell;
        }
        formulas++;
        return "'" + cell;
    }

    public void flush() {
        csv.flush();
    }

    /** Says what was left out, and fails if that includes records that could not be read. */
    public void finish() {
        flush();
        if (deletions > 0) {
            notes.accept("Records that delete a row, and are not shown: " + deletions + ".");
        }
        if (formulas > 0) {
            notes.accept("Cells that a spreadsheet would take for formulas, and that start with ' here: " + formulas
                    + ". -o json shows them unchanged.");
        }
        if (unreadable > 0) {
            throw new Failure("Records that could not be read: " + unreadable + ".");
        }
    }
}
