package dev.kmerge.files.infer;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.problem.Misuse;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The value of {@code --date-format}: strptime's directives, as pandas takes them, or a Java pattern. */
final class DateFormat {
    /** Two-digit years run from here, as they do for strptime. */
    static final int FIRST_SHORT_YEAR = 1969;

    private final DateTimeFormatter formatter;
    private final boolean dayFirst;

    DateFormat(String format) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        try {
            if (format.contains("%")) {
                appendDirectives(builder, format);
            } else {
                builder.appendPattern(format.replace('y', 'u'));
            }
            formatter = builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
            LocalDate.from(formatter.parse(formatter.format(Instant.EPOCH.atZone(ZoneOffset.UTC))));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new Misuse("--date-format takes a format with a year, a month and a day, such as %d/%m/%Y, not "
                    + DataFile.quote(format) + ".");
        }
        dayFirst = format.indexOf('d')
                < CharMatcher.anyOf(format.contains("%") ? "mbB" : "M").indexIn(format);
    }

    private static void appendDirectives(DateTimeFormatterBuilder builder, String format) {
        // Numbers that touch each other need all their digits; others may lack a leading zero.
        int digits = format.matches(".*%[Yymd]%[Yymd].*|.*%H%M.*") ? 2 : 1;
        for (int i = 0; i < format.length(); i++) {
            if (format.charAt(i) != '%' || i + 1 == format.length()) {
                builder.appendLiteral(format.charAt(i));
                continue;
            }
            char directive = format.charAt(++i);
            switch (directive) {
                case 'Y' -> builder.appendValue(ChronoField.YEAR, 4);
                case 'y' -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_SHORT_YEAR);
                case 'm' -> builder.appendPattern("M".repeat(digits));
                case 'd', 'H' -> builder.appendPattern(String.valueOf(directive).repeat(digits));
                case 'I' -> builder.appendPattern("h".repeat(digits));
                case 'f' -> builder.appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, false);
                case 'z' -> builder.parseLenient().appendOffset("+HH", "Z").parseStrict();
                default ->
                    builder.appendPattern(
                            switch (directive) {
                                case 'M' -> "mm";
                                case 'S' -> "ss";
                                case 'b' -> "MMM";
                                case 'B' -> "MMMM";
                                case 'a' -> "EEE";
                                case 'A' -> "EEEE";
                                case 'j' -> "DDD";
                                case 'p' -> "a";
                                default -> throw new IllegalArgumentException();
                            });
            }
        }
    }

    boolean dayFirst() {
        return dayFirst;
    }

    Dates.@Nullable Moment read(String text) {
        if (formatter.parseUnresolved(text, new ParsePosition(0)) == null) {
            return null; // the usual case, without the cost of an exception
        }
        try {
            TemporalAccessor parsed = formatter.parse(text);
            LocalTime time = parsed.query(TemporalQueries.localTime());
            ZoneId zone = parsed.query(TemporalQueries.zone());
            LocalDateTime local = LocalDate.from(parsed).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT));
            return new Dates.Moment(
                    local, time != null, zone == null ? null : zone.getRules().getOffset(local));
        } catch (DateTimeException e) {
            return null;
        }
    }
}
