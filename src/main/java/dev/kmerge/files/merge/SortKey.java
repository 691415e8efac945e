package dev.kmerge.files.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import dev.kmerge.codec.Scalar;
import dev.kmerge.files.infer.FileColumn;
import dev.kmerge.files.read.Numbers;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A cell as it sorts: a number or a time by its size, and text by its code points, as in pandas. */
record SortKey(BigDecimal number, byte[] text) {
    static final Comparator<@Nullable SortKey> ORDER = Comparator.nullsLast(
            Comparator.comparing(SortKey::number).thenComparing(SortKey::text, Arrays::compareUnsigned));
    static final Comparator<Iterable<@Nullable SortKey>> KEY_ORDER = Comparators.lexicographical(ORDER);

    private static final byte[] NO_TEXT = {};
    private static final BigDecimal PAST_ANY_DOUBLE = BigDecimal.ONE.scaleByPowerOfTen(400);

    static SortKey of(long number) {
        return new SortKey(BigDecimal.valueOf(number), NO_TEXT);
    }

    private static SortKey ofText(String text) {
        return new SortKey(BigDecimal.ZERO, text.getBytes(UTF_8));
    }

    /** The cell read as a value of this kind; null where it is missing. */
    static @Nullable SortKey of(FileColumn column, Scalar.Kind kind, @Nullable String cell) {
        if (cell == null || column.isMissing(cell, kind == Scalar.Kind.TEXT)) {
            return null;
        }
        return switch (kind) {
            case TEXT, BYTES -> ofText(cell);
            case BOOLEAN -> ofText(Ascii.toLowerCase(cell.strip()));
            case NUMBER -> new SortKey(ofNumber(requireNonNull(column.number(cell))), NO_TEXT);
            case DATE, INSTANT, LOCAL_TIMESTAMP, TIME_OF_DAY -> {
                Instant time = requireNonNull(column.moment(cell)).instant();
                yield new SortKey(
                        BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9)), NO_TEXT);
            }
        };
    }

    private static BigDecimal ofNumber(String plain) {
        if (Numbers.isInfinite(plain)) {
            return plain.startsWith("-") ? PAST_ANY_DOUBLE.negate() : PAST_ANY_DOUBLE;
        }
        return new BigDecimal(plain);
    }
}
