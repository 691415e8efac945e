package dev.kmerge.files.read;

import com.google.common.base.CharMatcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people and spreadsheets write them. */
public final class Numbers {
    private static final int LONGEST = 100;
    private static final String DIGITS =
            "[-+]?(\\d+|[1-9]\\d{0,2}([%2$s\u00a0\u202f']\\d{3})+|(?=[%1$s]\\d))([%1$s]\\d*)?([eE][-+]?\\d{1,3})?";
    private static final Pattern WITH_POINT = Pattern.compile(DIGITS.formatted(".", ","));
    private static final Pattern WITH_COMMA = Pattern.compile(DIGITS.formatted(",", "."));
    private static final Pattern INFINITY = Pattern.compile("(?i)[-+]?inf(inity)?");
    private static final CharMatcher KEPT = CharMatcher.anyOf("0123456789+-eE");

    private Numbers() {}

    /** The number as Java parses it, or null where the text is none. */
    public static @Nullable String plain(String text, boolean decimalComma) {
        if (text.isEmpty() || text.length() > LONGEST) {
            return null;
        }
        char mark = decimalComma ? ',' : '.';
        int digits = 0;
        int marks = 0;
        int sign = text.charAt(0) == '-' ? 1 : 0;
        for (int i = sign; i < text.length(); i++) {
            char c = text.charAt(i);
            digits += c >= '0' && c <= '9' ? 1 : 0;
            marks += c == mark ? 1 : 0;
        }
        if (digits > 0 && marks <= 1 && sign + digits + marks == text.length()) {
            return decimalComma ? text.replace(',', '.') : text;
        } else if (digits == 0) {
            return INFINITY.matcher(text).matches() ? (sign == 1 ? "-Infinity" : "Infinity") : null;
        }
        String signed = text.replace('\u2212', '-');
        if (!(decimalComma ? WITH_COMMA : WITH_POINT).matcher(signed).matches()) {
            return null;
        }
        String plain = KEPT.or(CharMatcher.is(mark)).retainFrom(signed).replace(mark, '.');
        return Double.isFinite(Double.parseDouble(plain)) ? plain.substring(plain.startsWith("+") ? 1 : 0) : null;
    }

    public static boolean isInfinite(String plain) {
        return plain.endsWith("Infinity");
    }

    /** The digits before the point or the exponent. */
    public static int wholeDigits(String plain) {
        int start = plain.charAt(0) == '-' ? 1 : 0;
        int end = start;
        while (end < plain.length() && plain.charAt(end) >= '0' && plain.charAt(end) <= '9') {
            end++;
        }
        return end - start;
    }
}
