package dev.kmerge.plan;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.problem.Mistakes;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A join does not fit the columns that it is given. */
final class SchemaMismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    SchemaMismatch(String sentence) {
        super(sentence, null, false, false);
    }

    /** Runs one step of planning, and notes its misfit as a mistake on {@code line}. */
    static <T> @Nullable T noting(Mistakes mistakes, int line, Supplier<T> step) {
        try {
            return step.get();
        } catch (SchemaMismatch e) {
            mistakes.add(line, String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Runs one step for a schema that first shows up in a record, where a misfit is the record's fault. */
    static <T> T blamingTheRecord(Supplier<T> step) {
        try {
            return step.get();
        } catch (SchemaMismatch e) {
            throw new BadRecord("its schema does not fit the join (" + e.getMessage() + ")");
        }
    }
}
