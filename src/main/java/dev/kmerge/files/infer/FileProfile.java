package dev.kmerge.files.infer;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.files.read.AvroNames;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Sheet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** One pass over a file, which checks every row and learns what the columns hold. */
public final class FileProfile {
    private final Sheet sheet;
    private final Map<Integer, FileColumn> columns = new LinkedHashMap<>();
    private long rows;
    private long lastLine;
    private @Nullable String lastLabel;

    public FileProfile(Sheet sheet, IntPredicate wanted, Consumer<String> notes) {
        this.sheet = sheet;
        IntStream.range(0, sheet.columns().size())
                .filter(wanted)
                .forEach(index -> columns.put(index, new FileColumn(sheet, index)));
        FileColumn[] surveyed = columns.values().toArray(FileColumn[]::new);
        sheet.scan(wanted.or(column -> column == 0), (line, cells) -> {
            rows++;
            lastLine = line;
            lastLabel = cells.length == 0 ? null : cells[0];
            for (FileColumn column : surveyed) {
                column.add(line, cells[column.index()]);
            }
        });
        if (lastLabel != null && lastLabel.matches("(?i) *(grand )?totals?:? *")) {
            notes.accept(sheet.file().at(lastLine, "this looks like a row of totals, but is read as data."));
        }
    }

    /** The schema that fits all of the file's rows. */
    public static Schema schemaOf(DataFile file, Consumer<String> notes) {
        return new FileProfile(Sheet.of(file, false, notes), column -> true, notes).schema(notes);
    }

    public Sheet sheet() {
        return sheet;
    }

    public long rows() {
        return rows;
    }

    public FileColumn column(int index) {
        return requireNonNull(columns.get(index));
    }

    /** Fails where the file leaves open how to read the column as this type. */
    public void requireOneReading(FileColumn column, Schema type) {
        Scalar scalar = Scalar.of(Types.withoutNull(type));
        if (scalar != null && scalar.isTemporal()) {
            column.requireOneDateOrder();
        } else if (scalar != null
                && scalar.kind() == Scalar.Kind.NUMBER
                && columns.values().stream().anyMatch(FileColumn::provesDecimalComma)) {
            column.requireOneDecimalMark(); // beside 12,5 a 1.234 is no longer plainly a fraction
        }
    }

    public Schema schema(Consumer<String> notes) {
        List<String> names = AvroNames.of(sheet.columns());
        List<Schema.Field> fields = new ArrayList<>();
        for (FileColumn column : columns.values()) {
            Schema type = column.orNull(column.type());
            requireOneReading(column, type);
            column.surprise().ifPresent(notes);
            String name = names.get(column.index());
            fields.add(AvroNames.field(name, type, name.equals(column.name()) ? null : column.name()));
        }
        return Schema.createRecord(AvroNames.ofRecord(sheet.file().stem()), null, null, false, fields);
    }
}
