package dev.kmerge.files.read;

import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import dev.kmerge.problem.Nearest;
import java.nio.CharBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A file as named columns and rows of text. It holds no rows: each scan reads the file again. */
public sealed interface Sheet permits CsvSheet, JsonSheet {
    int MOST_COLUMNS = 16_384;
    int LONGEST_ROW = 16 << 20;

    /** Takes one row, whose array is its own. An empty or absent cell is null. */
    interface Visitor {
        void row(long line, @Nullable String[] cells);
    }

    /**
     * Works out how the file is laid out.
     *
     * @param flat whether the fields of a JSON object become columns of their own, named {@code a.b}
     */
    static Sheet of(DataFile file, boolean flat, Consumer<String> notes) {
        String start = file.read(text -> {
            CharBuffer buffer = CharBuffer.allocate(CsvLayout.SAMPLE);
            int count;
            do {
                count = text.read(buffer);
            } while (count > 0);
            return buffer.flip().toString();
        });
        if (start.isBlank()) {
            throw new Failure(file.name() + " is empty.");
        }
        if (start.substring(0, Math.min(2, start.length())).contains("\0")) {
            throw file.wrongEncoding(1);
        }
        Matcher json = Pattern.compile("(?m)^[ \\t]*+(\\[\\s*+)?\\{\\s*+[\"}]").matcher(start);
        if (json.region(start.length() - start.stripLeading().length(), start.length())
                .lookingAt()) {
            return new JsonSheet(file, flat);
        } else if (file.name().matches("(?i).*\\.(nd)?jsonl?(\\.gz)?") && json.find()) {
            throw file.failure(1, "something that is no JSON object comes before the first; take it out.");
        }
        return new CsvSheet(file, CsvLayout.detect(file, start, notes));
    }

    DataFile file();

    List<String> columns();

    /** Visits every row, and fails on a broken one. Cells of columns that are not {@code wanted} may be null. */
    void scan(IntPredicate wanted, Visitor visitor);

    default void scan(Visitor visitor) {
        scan(column -> true, visitor);
    }

    /** The type that the file's own syntax gives a column: text, a record or an array. Null leaves it to the cells. */
    default @Nullable Schema declared(int column) {
        return null;
    }

    /** The column with this name, as typed or as Avro spells it; -1 where there is none. */
    default int find(String name) {
        int column = columns().indexOf(name);
        return column >= 0 ? column : AvroNames.of(columns()).indexOf(name);
    }

    default int require(String name) {
        int column = find(name);
        if (column < 0) {
            throw new Misuse(file().name() + " has no column '" + name + "'. " + Nearest.hint(name, columns()));
        }
        return column;
    }
}
