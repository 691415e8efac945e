package dev.kmerge.unmatched.report;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.kmerge.problem.Visible;
import java.text.Normalizer;
import java.util.Arrays;

/** What makes two keys near misses of each other. */
final class KeySimilarity {
    private static final int SHORTEST_WORD_WITH_TYPOS = 4;
    private static final int LONGEST_KEY_WITH_TYPOS = 100;
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    private KeySimilarity() {}

    /** The key without case, accents, spaces, invisible characters, hyphens after words, and zeros that add nothing. */
    static String fold(String key) {
        String text = CharMatcher.ascii().matchesAllOf(key) ? key : Normalizer.normalize(key, Normalizer.Form.NFKD);
        StringBuilder folded = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (isDigit(text, i)) {
                i = appendNumber(text, i, folded) - 1;
            } else if (!isIgnored(c) && !((c == '-' || c == '_') && i > 0 && Character.isLetter(text.charAt(i - 1)))) {
                folded.append(Character.toLowerCase(c));
            }
        }
        return folded.toString();
    }

    /** Returns where the number ends. */
    private static int appendNumber(String text, int start, StringBuilder folded) {
        int point = pastDigits(text, start);
        int end = text.startsWith(".", point) && isDigit(text, point + 1) ? pastDigits(text, point + 1) : point;
        int from = start;
        while (from < point - 1 && text.charAt(from) == '0') {
            from++;
        }
        int until = end;
        while (until > point && (text.charAt(until - 1) == '0' || until == point + 1)) {
            until--;
        }
        folded.append(text, from, until);
        return end;
    }

    private static int pastDigits(String text, int start) {
        int end = start;
        while (isDigit(text, end)) {
            end++;
        }
        return end;
    }

    private static boolean isDigit(String text, int at) {
        return at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
    }

    private static boolean isIgnored(char c) {
        return Visible.isBlank(c) || Character.getType(c) == Character.NON_SPACING_MARK;
    }

    /**
     * Hashes of a folded key and of what is left of it without any one letter of a word. Keys that are a typo apart share
     * one. Digits and short codes are left alone, since there another character is another station.
     */
    static long[] neighbourhood(String folded) {
        int length = folded.length();
        long[] prefixes = new long[length + 1];
        for (int i = 0; i < length; i++) {
            prefixes[i + 1] = prefixes[i] * MULTIPLIER + folded.charAt(i) + 1;
        }
        if (length > LONGEST_KEY_WITH_TYPOS) {
            return new long[] {prefixes[length]};
        }
        long[] hashes = new long[length + 1];
        hashes[0] = prefixes[length];
        int count = 1;
        int word = 0;
        long power = 1;
        for (int i = length - 1; i >= -1; i--, power *= MULTIPLIER) {
            if (i >= 0 && Character.isLetter(folded.charAt(i))) {
                hashes[count + word++] = prefixes[length] + (prefixes[i] - prefixes[i + 1]) * power;
            } else {
                count += word >= SHORTEST_WORD_WITH_TYPOS ? word : 0;
                word = 0;
            }
        }
        return Arrays.copyOf(hashes, count);
    }

    /** Whether one letter more, less, changed or swapped with the next makes one folded key of the other. */
    static boolean isTypo(String one, String other) {
        String longer = one.length() >= other.length() ? one : other;
        String shorter = one.length() >= other.length() ? other : one;
        int at = Strings.commonPrefix(one, other).length();
        int extra = longer.length() - shorter.length();
        if (extra > 1 || at == longer.length() || !Character.isLetter(longer.charAt(at))) {
            return false;
        }
        int rest = longer.length() - at - 1;
        return longer.regionMatches(at + 1, shorter, at + 1 - extra, rest)
                || (extra == 0
                        && longer.charAt(at) == shorter.charAt(at + 1)
                        && longer.charAt(at + 1) == shorter.charAt(at)
                        && longer.regionMatches(at + 2, shorter, at + 2, rest - 1));
    }
}
