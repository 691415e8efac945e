package dev.kmerge.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Set;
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
}
