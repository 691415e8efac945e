package dev.kmerge.problem;

import java.util.Locale;

/** A number with its noun, such as "1 row" or "2,000 rows". */
public final class Counted {
    private Counted() {}

    public static String of(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
