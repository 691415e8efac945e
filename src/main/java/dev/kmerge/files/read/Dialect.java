package dev.kmerge.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import java.nio.charset.Charset;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about how files are written. Whatever is null is worked out from each file.
 *
 * @param missing the spellings of a missing value, beside the empty cell
 * @param dateFormat as for strptime, or a pattern of {@link DateTimeFormatter}
 */
public record Dialect(
        @Nullable Character separator,
        Charset encoding,
        @Nullable Set<String> missing,
        @Nullable String dateFormat,
        @Nullable Boolean decimalComma) {
    public static final Dialect DETECTED = new Dialect(null, UTF_8, null, null, null);

    /** The options that say this on a command line. */
    public Stream<String> options() {
        return Stream.of(
                        separator == null ? "" : "--sep=" + (separator == '\t' ? "tab" : separator),
                        encoding.equals(UTF_8) ? "" : "--encoding=" + encoding.name(),
                        missing == null
                                ? ""
                                : "--na-values="
                                        + missing.stream()
                                                .filter(not(String::isEmpty))
                                                .sorted()
                                                .collect(joining(",")),
                        dateFormat == null ? "" : "--date-format=" + dateFormat,
                        decimalComma == null ? "" : "--decimal=" + (decimalComma ? ',' : '.'))
                .filter(not(String::isEmpty));
    }
}
