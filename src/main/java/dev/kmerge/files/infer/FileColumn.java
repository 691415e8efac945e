package dev.kmerge.files.infer;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import dev.kmerge.codec.Types;
import dev.kmerge.files.read.CsvSheet;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Dialect;
import dev.kmerge.files.read.JsonSheet;
import dev.kmerge.files.read.Numbers;
import dev.kmerge.files.read.Sheet;
import dev.kmerge.problem.Failure;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** One column of a file: what its cells hold, counted in one pass, and so how to read each of them. */
public final class FileColumn {
    /** What pandas reads as missing. */
    private static final Set<String> USUALLY_MISSING = Set.of(
            "",
            "NA",
            "N/A",
            "n/a",
            "#N/A",
            "#N/A N/A",
            "#NA",
            "<NA>",
            "NULL",
            "null",
            "None",
            "NaN",
            "nan",
            "-NaN",
            "-nan",
            "1.#IND",
            "-1.#IND",
            "1.#QNAN",
            "-1.#QNAN");

    /** After this many cells, a column that is mostly text is taken for text without a look at the rest. */
    private static final int BENEFIT_OF_DOUBT = 1000;

    private static final int EXACT_IN_A_DOUBLE = 15;

    /** A cell that a message can point to. */
    private record Example(long line, String text) {}

    private final DataFile file;
    private final int index;
    private final String name;
    private final @Nullable Schema declared;
    private final Dates dates;
    /** What stands for a missing value in text; null for the usual spellings. */
    private final @Nullable Set<String> named;

    private final boolean mayUsePoint;
    private final boolean mayUseComma;

    private long values;
    private boolean hasGaps;
    private boolean hasMissingText;
    private long booleans;
    private long withPoint;
    private long withComma;
    private boolean hasFractions;
    private boolean hasLeadingZeros;
    private boolean exceedsLong;
    private boolean exceedsDouble;
    private long dayFirst;
    private long monthFirst;
    private long withOffset;
    private boolean hasTime;
    private int tick = 1_000_000;
    private @Nullable Example twoNumbers;
    private @Nullable Example twoDates;
    private @Nullable Example stray;

    FileColumn(Sheet sheet, int index) {
        this.file = sheet.file();
        this.index = index;
        Dialect dialect = file.dialect();
        name = sheet.columns().get(index);
        declared = sheet.declared(index);
        dates = new Dates(dialect.dateFormat());
        named = dialect.missing() != null || sheet instanceof CsvSheet ? dialect.missing() : Set.of();
        mayUsePoint = !Boolean.TRUE.equals(dialect.decimalComma()) || sheet instanceof JsonSheet;
        mayUseComma = sheet instanceof CsvSheet csv
                && requireNonNullElse(dialect.decimalComma(), csv.layout().separator() != ',');
    }

    public int index() {
        return index;
    }

    public String name() {
        return name;
    }

    void add(long line, @Nullable String cell) {
        if (cell == null || isMissing(cell, false)) {
            hasGaps = true;
            hasMissingText |= isMissing(cell, true);
            return;
        }
        values++;
        if (values > BENEFIT_OF_DOUBT && !isMostlyTyped()) {
            return;
        }
        String text = cell.strip();
        boolean isBoolean = Ascii.equalsIgnoreCase(text, "true") || Ascii.equalsIgnoreCase(text, "false");
        booleans += isBoolean ? 1 : 0;
        boolean isNumber = addNumber(line, text);
        boolean isDate = !(isNumber && values > BENEFIT_OF_DOUBT && dayFirst + monthFirst == 0) && addDate(line, text);
        if (!isBoolean && !isNumber && !isDate && stray == null) {
            stray = new Example(line, text);
        }
    }

    private boolean addNumber(long line, String text) {
        String point = mayUsePoint ? Numbers.plain(text, false) : null;
        String comma = mayUseComma ? Numbers.plain(text, true) : null;
        withPoint += point == null ? 0 : 1;
        withComma += comma == null ? 0 : 1;
        String plain = point != null ? point : comma;
        if (plain == null) {
            return false;
        }
        if (comma != null && !comma.equals(plain) && (twoNumbers == null || text.contains(","))) {
            twoNumbers = twoNumbers != null && twoNumbers.text().contains(",") ? twoNumbers : new Example(line, text);
        }
        int digits = Numbers.wholeDigits(plain);
        int sign = plain.charAt(0) == '-' ? 1 : 0;
        boolean isWhole = sign + digits == plain.length();
        hasFractions |= !isWhole;
        hasLeadingZeros |= isWhole && digits > 1 && plain.charAt(sign) == '0';
        exceedsDouble |= digits > EXACT_IN_A_DOUBLE;
        exceedsLong |= isWhole && digits > 18 && Longs.tryParse(plain) == null;
        return true;
    }

    private boolean addDate(long line, String text) {
        Dates.Moment day = dates.read(text, true);
        Dates.Moment month = dates.hasTwoReadings(text) ? dates.read(text, false) : day;
        dayFirst += day == null ? 0 : 1;
        monthFirst += month == null ? 0 : 1;
        Dates.Moment moment = day != null ? day : month;
        if (moment == null) {
            return false;
        }
        if (month != null && !month.equals(moment) && twoDates == null) {
            twoDates = new Example(line, text);
        }
        hasTime |= moment.hasTime();
        withOffset += moment.offset() == null ? 0 : 1;
        while (moment.local().toLocalTime().toNanoOfDay() % tick != 0) {
            tick /= 1000;
        }
        return true;
    }

    /** Where the user names the missing values, the usual ones still count among numbers and dates, but not in text. */
    public boolean isMissing(@Nullable String cell, boolean asText) {
        if (cell == null) {
            return true;
        }
        String text = cell.strip();
        // No usual spelling ends in a digit, and most cells do.
        boolean mayBeUsual = text.isEmpty() || text.charAt(text.length() - 1) > '9';
        boolean isUsual = mayBeUsual && (!asText || named == null) && USUALLY_MISSING.contains(text);
        return isUsual || (named != null && named.contains(text));
    }

    public boolean isEmpty() {
        return values == 0;
    }

    public boolean holdsNumbers() {
        return Math.max(withPoint, withComma) == values;
    }

    public boolean holdsDates() {
        return Math.max(dayFirst, monthFirst) == values && (withOffset == 0 || withOffset == values);
    }

    public boolean holdsBooleans() {
        return booleans == values;
    }

    /** For numbers: whether each is a long. */
    public boolean fitsLong() {
        return !hasFractions && !exceedsLong && (twoNumbers == null || !decimalComma());
    }

    /** For numbers: whether a double keeps all the digits before the point. */
    public boolean fitsDouble() {
        return !exceedsDouble;
    }

    private boolean isMostlyTyped() {
        return 2 * Math.max(Math.max(withPoint, withComma), Math.max(Math.max(dayFirst, monthFirst), booleans))
                > values;
    }

    /** For dates: the type that keeps all that they say. */
    public Schema dateType() {
        if (!hasTime) {
            return LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
        }
        String unit = tick == 1 ? "nanos" : tick == 1000 ? "micros" : "millis";
        Schema type = Schema.create(Schema.Type.LONG);
        type.addProp(LogicalType.LOGICAL_TYPE_PROP, (withOffset == 0 ? "local-timestamp-" : "timestamp-") + unit);
        return type;
    }

    /** The type that loses nothing of any cell. So 07005 is text, and so is a number too long for a long. */
    public Schema type() {
        Schema.Type type = Schema.Type.STRING;
        if (isEmpty() || (declared != null && !holdsDates())) {
            return requireNonNullElse(declared, Schema.create(type));
        } else if (holdsDates()) {
            return dateType();
        } else if (holdsBooleans()) {
            type = Schema.Type.BOOLEAN;
        } else if (holdsNumbers() && !hasLeadingZeros) {
            type = fitsLong() ? Schema.Type.LONG : fitsDouble() ? Schema.Type.DOUBLE : type;
        }
        return Schema.create(type);
    }

    /** The given type, or null too where a cell is missing. */
    public Schema orNull(Schema type) {
        boolean nullable = type.getType() == Schema.Type.STRING ? hasMissingText : hasGaps;
        return nullable || isEmpty() ? Types.nullable(type) : type;
    }

    /** Points to the cell that makes text of a column of numbers or dates. */
    public Optional<String> whyText() {
        return Optional.ofNullable(stray)
                .map(cell -> file.at(
                        cell.line(),
                        DataFile.quote(name) + " is read as text, since it holds " + DataFile.quote(cell.text())
                                + "; if that stands for a missing value, name it with --na-values."));
    }

    public Optional<String> surprise() {
        return isMostlyTyped() ? whyText() : Optional.empty();
    }

    boolean provesDecimalComma() {
        return withComma > withPoint && withComma == values;
    }

    /** Fails where the column could be numbers with either mark. */
    void requireOneDecimalMark() {
        if (withComma == withPoint && twoNumbers != null) {
            throw file.failure(
                    twoNumbers.line(),
                    DataFile.quote(twoNumbers.text()) + " in " + DataFile.quote(name)
                            + " could have a decimal mark or a thousands mark; say --decimal=, or --decimal=. to settle it.");
        }
    }

    private boolean decimalComma() {
        if (twoNumbers != null && twoNumbers.text().contains(",")) {
            requireOneDecimalMark();
        }
        return withComma > withPoint;
    }

    /** The cell as Java parses numbers; null where it is none. */
    public @Nullable String number(String cell) {
        return Numbers.plain(cell.strip(), !mayUsePoint || decimalComma());
    }

    /** Null where the cell is no date. */
    public Dates.@Nullable Moment moment(String cell) {
        requireOneDateOrder();
        return dates.read(cell.strip(), dayFirst >= monthFirst);
    }

    void requireOneDateOrder() {
        if (dayFirst == monthFirst && twoDates != null) {
            throw file.failure(
                    twoDates.line(),
                    DataFile.quote(twoDates.text()) + " in " + DataFile.quote(name)
                            + " could have its day or its month first; say --date-format %d/%m/%Y or --date-format %m/%d/%Y.");
        }
    }

    Failure refuse(long line, String what) {
        return file.failure(line, DataFile.quote(name) + " is " + what + ".");
    }
}
