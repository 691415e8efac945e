package dev.kmerge.problem;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that someone probably meant. */
public final class Nearest {
    private static final int MOST_LISTED = 12;

    private Nearest() {}

    /** A sentence that offers the nearest of {@code names}, or lists them where none is near. */
    public static String hint(String typed, Collection<String> names) {
        LevenshteinDistance distance = new LevenshteinDistance(Math.max(2, typed.length() / 3));
        String best = null;
        int least = Integer.MAX_VALUE;
        for (String name : names) {
            int edits = distance.apply(typed.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
            if (edits >= 0 && edits < least) {
                least = edits;
                best = name;
            }
        }
        if (best != null) {
            return "Did you mean '" + best + "'?";
        }
        String listed = names.stream().limit(MOST_LISTED).collect(joining(", "));
        return names.isEmpty()
                ? "There are none."
                : "Choose from: " + listed + (names.size() > MOST_LISTED ? ", ..." : ".");
    }
}
