package dev.kmerge.unmatched.dryrun;

import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What keeps a dead letter from being replayed, whatever the tables hold. */
public final class ReplayBlocker {
    private ReplayBlocker() {}

    /** Why the letter's record cannot be joined again, as the end of a sentence; null where it can. */
    public static @Nullable String toJoining(Plan plan, DeadLetter letter) {
        int join = JoinOutcome.joinOf(plan, letter.join());
        if (!letter.origin().topic().equals(plan.job().stream().topic())) {
            return "the record is from '" + letter.origin().topic() + "', not from the stream; write it there again";
        } else if (letter.origin().value() == null) {
            return "the letter does not hold the reading's bytes";
        } else if (join < 0 && letter.join() != null) {
            return "the topology has no join named '" + letter.join() + "'";
        } else if (letter.isOfRepeatedReading()
                && join >= 0
                && plan.joins().get(join).spec().validate().uniqueLeft()) {
            return "an earlier reading had the key, and 'validate' allows a key one reading";
        }
        return null;
    }

    /** Why the reading may have a fully matched row beside this letter; null where it cannot. */
    public static @Nullable String toRepeating(Plan plan, DeadLetter letter) {
        int missedAt = JoinOutcome.joinOf(plan, letter.join());
        // These two can befall one row of a join while its others go out.
        boolean isOfOneRow = JoinOutcome.isRefusal(letter.reason()) && !letter.isOfAllRows();
        for (int i = 0; i < (isOfOneRow ? missedAt + 1 : missedAt); i++) {
            Join join = plan.joins().get(i).spec();
            if (mayGiveSeveralRows(join)) {
                return "'" + join.name() + "' may have given the reading several rows, and a replay would repeat those"
                        + " that matched; if its keys have never been repeated, say so with `validate: many_to_one`";
            }
        }
        return null;
    }

    private static boolean mayGiveSeveralRows(Join join) {
        List<String> identity = join.table().primaryKey();
        boolean isKeyTheIdentity = !identity.isEmpty()
                && join.rightKeys().containsAll(identity)
                && join.normalize().isEmpty();
        return join.asOf() == null && !join.validate().uniqueRight() && !isKeyTheIdentity;
    }
}
