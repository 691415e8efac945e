package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.kmerge.codec.BadRecord;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.LongStream;

/** The number that was scanned last. One of up to 18 digits is held as a long and a power of ten, with no object. */
final class JsonNumber {
    static final int LONGEST = 1000;
    static final long[] TENS = LongStream.iterate(1, ten -> ten * 10).limit(19).toArray();

    private static final List<String> NOT_FINITE = List.of("NaN", "Infinity", "-Infinity");

    private byte[] bytes = {};
    private int from;
    private int to;
    private boolean negative;
    private boolean finite;
    private boolean small;
    private long digits;
    private int scale;

    /** Returns where the number that starts at {@code start} ends, or -1 where none does. */
    int scan(byte[] json, int start, int end) {
        bytes = json;
        from = start;
        negative = start < end && json[start] == '-';
        digits = 0;
        scale = 0;
        int first = negative ? start + 1 : start;
        int at = scanDigits(first, end);
        int count = at - first;
        finite = count > 0;
        if (!finite) {
            return scanWord(end);
        }
        if (count > 1 && json[first] == '0') {
            return -1;
        }
        if (at < end && json[at] == '.') {
            first = at + 1;
            at = scanDigits(first, end);
            scale = at - first;
        }
        small = count + scale < TENS.length;
        if (at > first && at < end && (json[at] | 0x20) == 'e') {
            small = false;
            first = at + 1 < end && (json[at + 1] == '+' || json[at + 1] == '-') ? at + 2 : at + 1;
            at = scanDigits(first, end);
        }
        to = at;
        if (to - from > LONGEST) {
            throw new BadRecord("a number is longer than the limit of " + LONGEST + " characters");
        }
        return at > first ? at : -1;
    }

    private int scanDigits(int start, int end) {
        int at = start;
        long value = digits;
        for (; at < end && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            value = value * 10 + (bytes[at] - '0');
        }
        digits = value;
        return at;
    }

    private int scanWord(int end) {
        small = false;
        String ahead = new String(bytes, from, Math.min(end - from, "-Infinity".length()), US_ASCII);
        to = NOT_FINITE.stream()
                .filter(ahead::startsWith)
                .mapToInt(word -> from + word.length())
                .findAny()
                .orElse(-1);
        return to;
    }

    boolean isFinite() {
        return finite;
    }

    /** @throws ArithmeticException where no long has this value */
    long toLong() {
        if (small && scale == 0) {
            return negative ? -digits : digits;
        }
        return toUnscaled(TENS.length, 0).longValueExact();
    }

    // Where the digits and the power of ten are both exact, so is the rounding of their quotient.
    double toDouble() {
        if (small && digits < 1L << 53) {
            double size = digits / (double) TENS[scale];
            return negative ? -size : size;
        }
        return NumberInput.parseDouble(toString(), true);
    }

    float toFloat() {
        if (small && digits < 1 << 24 && scale <= 10) {
            float size = digits / (float) TENS[scale];
            return negative ? -size : size;
        }
        return NumberInput.parseFloat(toString(), true);
    }

    /** @throws ArithmeticException where a decimal of this precision and scale would not hold every digit */
    BigInteger toUnscaled(int precision, int wantedScale) {
        BigDecimal value = toDecimal();
        if (value.signum() == 0) {
            return BigInteger.ZERO;
        }
        // Both ends are checked first, or 1e999999999 would be written out in full.
        long whole = (long) value.precision() - value.scale();
        if (whole > precision - wantedScale || whole <= -wantedScale) {
            throw new ArithmeticException();
        }
        return value.setScale(wantedScale, RoundingMode.UNNECESSARY).unscaledValue();
    }

    /** @throws ArithmeticException where it is not finite, or its exponent is beyond an int */
    BigDecimal toDecimal() {
        try {
            return small ? BigDecimal.valueOf(negative ? -digits : digits, scale) : new BigDecimal(toString());
        } catch (NumberFormatException e) {
            throw new ArithmeticException(e.getMessage());
        }
    }

    @Override
    public String toString() {
        return new String(bytes, from, to - from, US_ASCII);
    }
}
