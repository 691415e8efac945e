package dev.kmerge.files.infer;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and times in their usual spellings, and in the one that the user names. */
public final class Dates {
    /** A date with its time of day, which is midnight where none was written, and its offset if it has one. */
    public record Moment(
            LocalDateTime local, boolean hasTime, @Nullable ZoneOffset offset) {
        /** Without an offset the time counts as UTC. */
        public Instant instant() {
            return local.toInstant(requireNonNullElse(offset, ZoneOffset.UTC));
        }
    }

    private static final String CLOCK = "(?<h>\\d\\d?):(?<min>\\d\\d)(?::(?<s>\\d\\d)(?:[.,](?<f>\\d{1,9}))?)?";
    private static final String COMPACT_CLOCK = "(?<h>\\d\\d)(?<min>\\d\\d)(?:(?<s>\\d\\d)(?:\\.(?<f>\\d{1,9}))?)?";
    private static final String ZONE = "(?:[ \u202f]?(?<half>[AP]M))? ?(?<zone>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?";
    private static final String TIME = "(?:(?:T|,? +)" + CLOCK + ZONE + ")?";
    private static final String YEAR = "(?<y>\\d{4}|\\d\\d)";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final Pattern EITHER_WAY =
            spelling("(?<d>\\d\\d?)(?<j>/|-(?=\\d+-\\d{4}))(?<m>\\d\\d?)\\k<j>" + YEAR + TIME);
    private static final List<Pattern> SPELLINGS = List.of(
            spelling("(?<y>\\d{4})(?<j>[-/.])(?<m>\\d\\d?)\\k<j>(?<d>\\d\\d?)" + TIME),
            spelling("(?<y>(?:19|20)\\d\\d)(?<m>\\d\\d)(?<d>\\d\\d)(?:[T _-]?" + COMPACT_CLOCK + ZONE + ")?"),
            spelling("(?<y>(?:19|20)\\d\\d)(?<m>\\d\\d)(?<d>\\d\\d)" + TIME),
            EITHER_WAY,
            spelling("(?<d>\\d\\d?)\\.(?<m>\\d\\d?)\\.(?<y>\\d{4})" + TIME),
            spelling(WEEKDAY + "(?<d>\\d\\d?)[ /-]?(?<m>[a-z]{3,9})[ /-]?" + YEAR + TIME),
            spelling(WEEKDAY + "(?<m>[a-z]{3,9})\\.? (?<d>\\d\\d?),? (?<y>\\d{4})" + TIME));

    private record Known(
            String text, boolean dayFirst, @Nullable Moment moment) {}

    private final @Nullable DateFormat named;

    /** Rows that are near each other often share their times. */
    private final @Nullable Known[] recent = new Known[64];

    Dates(@Nullable String format) {
        named = format == null ? null : new DateFormat(format);
    }

    private static Pattern spelling(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }

    /** Whether the text could have its day or its month first. */
    boolean hasTwoReadings(String text) {
        return named == null
                && text.length() > 2
                && text.charAt(0) <= '9'
                && EITHER_WAY.matcher(text).matches();
    }

    /** Null where the text is no date. {@code dayFirst} settles 01/02/2024, unless a named format does. */
    @Nullable
    Moment read(String text, boolean dayFirst) {
        int slot = Math.floorMod(text.hashCode(), recent.length);
        Known known = recent[slot];
        if (known == null || known.dayFirst() != dayFirst || !known.text().equals(text)) {
            known = new Known(text, dayFirst, parse(text, dayFirst));
            recent[slot] = known;
        }
        return known.moment();
    }

    private @Nullable Moment parse(String text, boolean dayFirst) {
        Moment moment = named == null ? null : named.read(text);
        if (moment != null || text.length() < 6 || text.length() > 60) {
            return moment;
        }
        for (Pattern spelling : SPELLINGS) {
            java.util.regex.Matcher parts = spelling.matcher(text);
            if (parts.matches()) {
                try {
                    return moment(parts, spelling.equals(EITHER_WAY) && !(named == null ? dayFirst : named.dayFirst()));
                } catch (DateTimeException noSuchDay) {
                    return null;
                }
            }
        }
        return null;
    }

    private static Moment moment(java.util.regex.Matcher parts, boolean swapped) {
        int year = Integer.parseInt(parts.group("y"));
        if (parts.group("y").length() == 2) {
            year = DateFormat.FIRST_SHORT_YEAR + Math.floorMod(year - DateFormat.FIRST_SHORT_YEAR, 100);
        }
        LocalDate date = LocalDate.of(
                year, month(parts.group(swapped ? "d" : "m")), Integer.parseInt(parts.group(swapped ? "m" : "d")));
        if (parts.group("h") == null) {
            return new Moment(date.atStartOfDay(), false, null);
        }
        int hour = Integer.parseInt(parts.group("h"));
        String half = parts.group("half");
        if (half != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (Ascii.equalsIgnoreCase(half, "PM") ? 12 : 0);
        }
        String zone = parts.group("zone");
        return new Moment(
                date.atTime(
                        hour,
                        Integer.parseInt(parts.group("min")),
                        Integer.parseInt(requireNonNullElse(parts.group("s"), "0")),
                        Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(parts.group("f")), 9, '0'))),
                true,
                zone == null ? null : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone));
    }

    /** The number of a month, or 0, which no date has. */
    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(Ascii.toUpperCase(text)))
                .mapToInt(Month::getValue)
                .findFirst()
                .orElse(0);
    }
}
