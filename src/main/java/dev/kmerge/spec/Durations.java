package dev.kmerge.spec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them, in files and options alike. */
public final class Durations {
    public static final String EXAMPLES = "250ms, 5s, 10m, 2h or 30d";

    private static final Pattern SPELLING = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final BigDecimal LONGEST =
            BigDecimal.valueOf(Duration.ofDays(100_000).toMillis());

    private Durations() {}

    public static Optional<Duration> parse(String text) {
        Matcher parts = SPELLING.matcher(text.equals("0") ? "0s" : text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        BigDecimal millis =
                new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(requireNonNull(MILLIS.get(parts.group(2)))));
        return millis.compareTo(LONGEST) > 0
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(millis.movePointRight(6).longValue()));
    }
}
