package dev.kmerge.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Scalar;
import dev.kmerge.spec.Join.Normalize;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one spelling of each key value: text in UTF-8, as Kafka's own serializer writes it, and a number as its shortest
 * decimal. These bytes are stored, so they must never change.
 */
final class KeyBytes {
    private static final int LONGEST_NUMBER = 400;
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d++\\.?+\\d*+|\\.\\d++)([eE][-+]?\\d{1,3})?");

    private KeyBytes() {}

    /** The bytes of a value from {@link Scalar#read}; null for NaN, which pandas takes for missing. */
    static byte @Nullable [] of(Object value, Set<Normalize> normalize) {
        return switch (value) {
            case String text -> normalized(text, normalize).getBytes(UTF_8);
            case Double number -> number.isNaN() ? null : spell(number).getBytes(UTF_8);
            case BigDecimal number -> spell(number).getBytes(UTF_8);
            case Instant time ->
                new Output(16)
                        .writeLong(time.getEpochSecond())
                        .writeLong(time.getNano())
                        .toArray();
            case byte[] bytes -> bytes;
            default -> value.toString().getBytes(UTF_8);
        };
    }

    /** What {@link #of} wrote, for people to read. */
    static String text(byte[] part, Scalar.Kind kind) {
        return switch (kind) {
            case TEXT, NUMBER, BOOLEAN -> new String(part, UTF_8);
            case BYTES -> Base64.getEncoder().encodeToString(part);
            case INSTANT, LOCAL_TIMESTAMP, DATE, TIME_OF_DAY -> {
                Input in = new Input(part, 0);
                yield Scalar.isoText(kind, Instant.ofEpochSecond(in.readLong(), in.readLong()));
            }
        };
    }

    private static String normalized(String typed, Set<Normalize> normalize) {
        String text =
                normalize.contains(Normalize.TRIM) ? CharMatcher.whitespace().trimFrom(typed) : typed;
        if (normalize.contains(Normalize.NUMBER) && text.length() <= LONGEST_NUMBER) {
            String digits = text.strip();
            if (NUMBER.matcher(digits).matches()) {
                return spell(new BigDecimal(digits));
            }
        }
        return normalize.contains(Normalize.LOWER) ? text.toLowerCase(Locale.ROOT) : text;
    }

    private static String spell(double number) {
        if (Double.isInfinite(number)) {
            return Double.toString(number);
        }
        if (number == Math.rint(number) && Math.abs(number) < 0x1p63) {
            return Long.toString((long) number);
        }
        return spell(BigDecimal.valueOf(number));
    }

    private static String spell(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }
}
