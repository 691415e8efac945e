package dev.kmerge.files.read;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where a CSV file's header is and how its cells are separated, as its first rows show.
 *
 * @param spaced whether a space follows each separator
 * @param width the cells in a row, which is more than the columns where each row ends in a separator
 */
public record CsvLayout(char separator, boolean spaced, long headerLine, List<String> columns, int width) {
    static final int SAMPLE = 1 << 18;
    private static final int SAMPLE_ROWS = 200;
    private static final String SEPARATORS = "\t;,|";

    static CsvReader.CsvReaderBuilder reader(char separator, boolean spaced) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(spaced)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Sheet.LONGEST_ROW);
    }

    static CsvLayout detect(DataFile file, String start, Consumer<String> notes) {
        Character given = file.dialect().separator();
        char separator = given != null ? given : separatorOf(start);
        List<CsvRecord> rows = sample(start, separator);
        if (rows.isEmpty()) {
            throw file.failure(
                    1,
                    "there is no header here that is valid CSV, within " + Sheet.MOST_COLUMNS + " columns and " + SAMPLE
                            + " characters.");
        }
        int titles = titlesIn(rows);
        CsvRecord header = rows.get(titles);
        long line = header.getStartingLineNumber();
        if (titles > 0) {
            notes.accept(file.at(line, "this is the header; what is above it is skipped."));
        }
        List<CsvRecord> table = rows.subList(titles, rows.size());
        int named = Math.min(
                header.getFieldCount(),
                table.stream().mapToInt(CsvLayout::reach).max().orElseThrow());
        Set<Integer> widths =
                table.stream().skip(1).map(CsvRecord::getFieldCount).collect(toSet());
        int width = Math.max(named, widths.size() == 1 ? widths.iterator().next() : header.getFieldCount());
        String headerText = start.lines().skip(line - 1).findFirst().orElse("");
        boolean spaced = named > 1
                && separator != ' '
                && Splitter.on(separator + " ").splitToList(headerText).size() >= named;
        return new CsvLayout(separator, spaced, line, names(header.getFields().subList(0, named)), width);
    }

    /** The first rows that are not blank. A broken one ends the sample, and is reported when the file is scanned. */
    private static List<CsvRecord> sample(String start, char separator) {
        int end = start.length() < SAMPLE ? start.length() : Math.max(start.lastIndexOf('\n'), start.lastIndexOf('\r'));
        List<CsvRecord> rows = new ArrayList<>();
        try {
            reader(separator, separator != '\t' && separator != ' ')
                    .allowUnclosedQuote(true)
                    .build(
                            CsvRecordHandler.of(handler -> handler.maxFields(Sheet.MOST_COLUMNS)),
                            start.substring(start.startsWith("\ufeff") ? 1 : 0, Math.max(1, end)))
                    .stream()
                    .filter(row -> filled(row) > 0)
                    .limit(SAMPLE_ROWS)
                    .forEach(rows::add);
        } catch (CsvParseException brokenRow) {
            return rows;
        }
        return end < 0 ? List.of() : rows;
    }

    /** The separator that gives most rows the same number of cells, and among those the most cells. */
    private static char separatorOf(String start) {
        char best = ',';
        long bestScore = 0;
        for (int i = 0; i < SEPARATORS.length(); i++) {
            List<CsvRecord> rows = sample(start, SEPARATORS.charAt(i));
            List<CsvRecord> split =
                    rows.stream().dropWhile(row -> row.getFieldCount() == 1).toList();
            int width = usualWidth(split);
            long agreeing =
                    split.stream().filter(row -> row.getFieldCount() == width).count();
            boolean isTable = split.size() == rows.size() || (width > 1 && agreeing > 1 && 2 * agreeing > split.size());
            long score = isTable ? agreeing * SAMPLE + width : 0;
            if (score > bestScore) {
                best = SEPARATORS.charAt(i);
                bestScore = score;
            }
        }
        return best;
    }

    private static int usualWidth(List<CsvRecord> rows) {
        Multiset<Integer> widths = HashMultiset.create(Lists.transform(rows, CsvRecord::getFieldCount));
        return widths.elementSet().stream()
                .filter(width -> width > 1)
                .max(Comparator.<Integer>comparingInt(widths::count).thenComparing(Comparator.naturalOrder()))
                .orElse(1);
    }

    /** How many rows stand above the header: those that are mostly empty, or that a blank row sets apart. */
    private static int titlesIn(List<CsvRecord> rows) {
        int usual = usualWidth(rows);
        int width = rows.stream()
                .filter(row -> row.getFieldCount() == usual)
                .mapToInt(CsvLayout::reach)
                .max()
                .orElse(0);
        int full = Iterables.indexOf(
                rows,
                row -> reach(row) >= width && filled(row) + (row.getField(0).isBlank() ? 1 : 0) >= width);
        if (full <= 0) {
            return 0;
        }
        boolean setApart =
                rows.get(full).getStartingLineNumber() > rows.get(full - 1).getStartingLineNumber() + 1;
        int titles = 0;
        while (titles < full
                && (setApart
                        || 2 * filled(rows.get(titles)) <= width
                        || rows.get(titles).getField(0).matches("(?s)#.*|.*:.*"))) {
            titles++;
        }
        // A row that starts with a number is data, so what is above it is a header, however short.
        return Numbers.plain(rows.get(titles).getField(0).strip(), false) == null ? titles : 0;
    }

    private static int filled(CsvRecord row) {
        return (int) row.getFields().stream().filter(cell -> !cell.isBlank()).count();
    }

    /** The number of cells up to the last that holds something. */
    private static int reach(CsvRecord row) {
        int reach = row.getFieldCount();
        while (reach > 0 && row.getField(reach - 1).isBlank()) {
            reach--;
        }
        return reach;
    }

    /** Empty and repeated names become what pandas makes of them. */
    private static List<String> names(List<String> typed) {
        Set<String> names = new LinkedHashSet<>();
        Map<String, Integer> repeats = new HashMap<>();
        for (String cell : typed) {
            String base = cell.isBlank() ? "Unnamed: " + names.size() : cell.strip();
            String name = base;
            while (!names.add(name)) {
                name = base + "." + repeats.merge(base, 1, Integer::sum);
            }
        }
        return List.copyOf(names);
    }
}
