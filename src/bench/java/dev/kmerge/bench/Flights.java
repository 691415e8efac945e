package dev.kmerge.bench;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.kmerge.bench.Dataset.Placement;
import dev.kmerge.bench.Dataset.Table;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The flights of the R package nycflights13, repeated to make a backlog, with their planes and airports. */
final class Flights {
    private static final String MISSING = "NA";

    private Flights() {}

    /** The folder holds {@code flights.csv.gz}, {@code planes.csv.gz} and {@code airports.csv.gz}. */
    static Dataset dataset(Path folder, int count) {
        List<GenericRecord> flights = read(folder, "flights");
        return new Dataset(
                Dataset.readings(
                        flights.get(0).getSchema(), "tailnum", count, number -> flights.get(number % flights.size())),
                List.of(
                        table(read(folder, "planes"), "tailnum", "tailnum"),
                        table(read(folder, "airports"), "faa", "dest")),
                Placement.KEYED,
                4,
                Format.AVRO);
    }

    private static Table table(List<GenericRecord> rows, String key, String leftKey) {
        Map<Object, GenericRecord> byKey = Maps.uniqueIndex(rows, row -> row.get(key));
        return new Table(
                Dataset.table(rows.get(0).getSchema(), key, rows.size(), rows::get),
                leftKey,
                false,
                left -> byKey.get(left.get(leftKey)));
    }

    private static List<GenericRecord> read(Path folder, String name) {
        Path file = folder.resolve(name + ".csv.gz");
        List<CsvRecord> lines;
        try (InputStream text = new GZIPInputStream(Files.newInputStream(file))) {
            lines = CsvReader.builder().ofCsvRecord(text).stream().toList();
        } catch (IOException e) {
            throw Failure.of(file, e);
        }
        List<CsvRecord> body = lines.subList(1, lines.size());
        List<Schema.Field> fields = new ArrayList<>();
        List<List<String>> columns = new ArrayList<>();
        for (String column : lines.get(0).getFields()) {
            int index = fields.size();
            List<String> cells = Lists.transform(body, line -> line.getField(index));
            Schema schema = Schema.create(typeOf(cells));
            fields.add(new Schema.Field(
                    column,
                    cells.contains(MISSING) ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema) : schema));
            columns.add(cells);
        }
        Schema schema = Schema.createRecord(name, null, null, false, fields);
        return IntStream.range(0, body.size())
                .mapToObj(number -> {
                    GenericRecord row = new GenericData.Record(schema);
                    fields.forEach(field ->
                            row.put(field.pos(), parse(columns.get(field.pos()).get(number), field.schema())));
                    return row;
                })
                .toList();
    }

    private static Schema.Type typeOf(List<String> cells) {
        if (cells.stream().allMatch(cell -> cell.equals(MISSING) || Ints.tryParse(cell) != null)) {
            return Schema.Type.INT;
        }
        return cells.stream().allMatch(cell -> cell.equals(MISSING) || Doubles.tryParse(cell) != null)
                ? Schema.Type.DOUBLE
                : Schema.Type.STRING;
    }

    private static @Nullable Object parse(String cell, Schema column) {
        Schema.Type type = (column.isUnion() ? column.getTypes().get(1) : column).getType();
        return cell.equals(MISSING)
                ? null
                : switch (type) {
                    case INT -> Integer.valueOf(cell);
                    case DOUBLE -> Double.valueOf(cell);
                    default -> cell;
                };
    }
}
