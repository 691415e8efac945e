package dev.kmerge.files.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.files.infer.CellEncoder;
import dev.kmerge.files.infer.FileColumn;
import dev.kmerge.files.infer.FileProfile;
import dev.kmerge.files.read.AvroNames;
import dev.kmerge.files.read.Sheet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** One file of a join. Only the columns that matching reads become an Avro row; all cells stay beside it as typed. */
final class FileSide {
    private static final Pattern CEL_STRING = Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'");

    private final FileProfile profile;
    private final List<String> avroNames;
    private final List<Integer> whereColumns;
    private final Map<Integer, Schema> types = new LinkedHashMap<>();
    private final Map<Integer, Scalar.Kind> kinds = new HashMap<>();
    private final List<CellEncoder> encoders = new ArrayList<>();
    private final Output avro = new Output();
    private @Nullable RowSchema rowSchema;

    /**
     * Checks the whole file, and learns what some of its columns hold.
     *
     * @param variable what {@code where} calls this side
     */
    FileSide(Sheet sheet, Set<Integer> columns, String variable, @Nullable String where, Consumer<String> notes) {
        avroNames = AvroNames.of(sheet.columns());
        whereColumns = Pattern.compile("(?<![\\w.])" + variable + "\\s*\\.\\s*(\\w+)")
                .matcher(CEL_STRING.matcher(Strings.nullToEmpty(where)).replaceAll("''"))
                .results()
                .map(name -> sheet.require(name.group(1)))
                .toList();
        profile = new FileProfile(sheet, column -> columns.contains(column) || whereColumns.contains(column), notes);
    }

    Sheet sheet() {
        return profile.sheet();
    }

    long rows() {
        return profile.rows();
    }

    FileColumn column(int index) {
        return profile.column(index);
    }

    FileColumn column(String name) {
        return column(sheet().require(name));
    }

    String avroName(String name) {
        return avroNames.get(sheet().require(name));
    }

    /** Makes the column part of the Avro row. */
    void readAs(FileColumn column, Schema type) {
        profile.requireOneReading(column, type);
        types.putIfAbsent(column.index(), type);
    }

    /** Adds the columns of {@code where} to the keys, and settles the row schema of the Avro rows. */
    RowSchema settle(RowSchemas rowSchemas, String recordName, Consumer<String> notes) {
        for (int index : whereColumns) {
            if (!types.containsKey(index)) {
                readAs(column(index), Types.withoutNull(column(index).type()));
                column(index).surprise().ifPresent(notes);
            }
        }
        List<Schema.Field> fields = new ArrayList<>();
        types.forEach((index, type) -> {
            Schema field = column(index).orNull(type);
            fields.add(AvroNames.field(avroNames.get(index), field, null));
            encoders.add(new CellEncoder(column(index), field));
        });
        rowSchema = rowSchemas.of(Schema.createRecord(recordName, null, null, false, fields));
        return rowSchema;
    }

    /** Whether matching reads the column. */
    boolean isMatched(int column) {
        return types.containsKey(column);
    }

    Row avroOf(long line, @Nullable String[] cells) {
        avro.clear();
        for (CellEncoder encoder : encoders) {
            encoder.write(line, cells, avro);
        }
        return requireNonNull(rowSchema).trust(avro.toArray(), 0);
    }

    /** What the column's cells are compared as: a key as its partner is, and any other as a key like itself would be. */
    Scalar.Kind kind(int index) {
        return kinds.computeIfAbsent(index, _ -> {
            FileColumn column = column(index);
            Schema type = types.getOrDefault(index, KeyTypes.of(column, column, false));
            profile.requireOneReading(column, type);
            Scalar scalar = Scalar.of(type);
            return scalar == null ? Scalar.Kind.TEXT : scalar.kind();
        });
    }

    @Nullable
    SortKey value(int index, @Nullable String[] cells) {
        return SortKey.of(column(index), kind(index), cells[index]);
    }
}
