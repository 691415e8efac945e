package dev.kmerge.unmatched.dryrun;

import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a reading came, as its dead letters tell.
 *
 * @param matched the joins at which it found its partners
 * @param isRefused whether it could not be read, carried or written, so that it lacks even the row of a miss
 */
public record JoinOutcome(BitSet matched, boolean isRefused) {

    /** The letters are all those of one reading. */
    public static JoinOutcome of(Plan plan, List<DeadLetter> letters) {
        int count = plan.joins().size();
        BitSet missed = new BitSet();
        for (DeadLetter letter : letters) {
            int join = Math.max(0, joinOf(plan, letter.join()));
            missed.set(join, goesOn(plan.joins().get(join).spec(), letter.reason()) ? join + 1 : count);
        }
        for (int join = 1; join < count; join++) {
            // A key that an earlier miss left null misses without a letter.
            if (!missed.isEmpty() && plan.keySuppliers(join).intersects(missed)) {
                missed.set(join, plan.joins().get(join).spec().how().keepsLeft() ? join + 1 : count);
            }
        }
        missed.flip(0, count);
        return new JoinOutcome(missed, letters.stream().map(DeadLetter::reason).anyMatch(JoinOutcome::isRefusal));
    }

    public static boolean isRefusal(Reason reason) {
        return reason == Reason.BAD_RECORD || reason == Reason.TOO_LARGE;
    }

    /** The position of the join with this name; -1 where there is none. */
    public static int joinOf(Plan plan, @Nullable String name) {
        int join = plan.joins().size() - 1;
        while (join >= 0 && !plan.joins().get(join).spec().name().equals(name)) {
            join--;
        }
        return join;
    }

    private static boolean goesOn(Join join, Reason reason) {
        return switch (reason) {
            case NO_MATCH, NULL_KEY, TOO_LATE -> join.how().keepsLeft();
            case DUPLICATE_KEY, BAD_RECORD, TOO_LARGE -> false;
        };
    }

    /** Whether it matches wherever {@code before} did, and somewhere else too or without being refused. */
    public boolean improvesOn(JoinOutcome before) {
        return (matched.cardinality() > before.matched.cardinality() || (before.isRefused && !isRefused))
                && before.matched.stream().allMatch(matched::get);
    }
}
