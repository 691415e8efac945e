package dev.kmerge.files.merge;

import dev.kmerge.problem.Counted;
import dev.kmerge.spec.Join;
import java.util.List;
import java.util.Locale;

/**
 * What a join of files found. Rows without a partner are counted also where {@code how} leaves them out.
 *
 * @param rightOnly always 0 in an as-of join, whose versions need not be used
 * @param repeatedKeys the keys of the right file that gave a left row more than one partner
 */
public record JoinReport(Join.How how, long both, long leftOnly, long rightOnly, List<RepeatedKey> repeatedKeys) {
    /** The number of joined rows, before any grouping. */
    public long rows() {
        return both + (how.keepsLeft() ? leftOnly : 0) + (how.keepsRight() ? rightOnly : 0);
    }

    /** The tally in a line, then the repeated keys. */
    public String describe() {
        String counts = String.format(
                Locale.ROOT,
                "%s: both %,d, left_only %,d%s, right_only %,d%s.",
                Counted.of(rows(), "row"),
                both,
                leftOnly,
                how.keepsLeft() || leftOnly == 0 ? "" : " (left out)",
                rightOnly,
                how.keepsRight() || rightOnly == 0 ? "" : " (left out)");
        return repeatedKeys.isEmpty()
                ? counts
                : counts + "\nRepeated keys in the right file multiplied rows; --validate m:1 refuses that:"
                        + RepeatedKey.list(repeatedKeys);
    }
}
