package dev.kmerge.spec;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code merge} or, with {@code asOf}, a {@code merge_asof}.
 *
 * @param leftKeys the equal keys: {@code on} of a merge, {@code by} of an as-of join
 * @param columns the table columns to carry; null for all
 * @param patience how long a reading waits for its station
 * @param placement null leaves the choice to the plan
 */
public record Join(
        String name,
        Source table,
        List<String> leftKeys,
        List<String> rightKeys,
        @Nullable String where,
        How how,
        Validate validate,
        @Nullable String indicator,
        String leftSuffix,
        String rightSuffix,
        @Nullable List<String> columns,
        Map<String, String> rename,
        Set<Normalize> normalize,
        Duration patience,
        Duration rightOnlyAfter,
        @Nullable Placement placement,
        @Nullable AsOf asOf,
        Lines lines) {

    public Join withTable(Source other) {
        return new Join(
                name,
                other,
                leftKeys,
                rightKeys,
                where,
                how,
                validate,
                indicator,
                leftSuffix,
                rightSuffix,
                columns,
                rename,
                normalize,
                patience,
                rightOnlyAfter,
                placement,
                asOf,
                lines);
    }

    /** Which side's rows go out without a partner. */
    public enum How {
        INNER,
        LEFT,
        RIGHT,
        OUTER;

        public boolean keepsLeft() {
            return this == LEFT || this == OUTER;
        }

        public boolean keepsRight() {
            return this == RIGHT || this == OUTER;
        }
    }

    /** Which side may hold a key only once. */
    public enum Validate {
        MANY_TO_MANY,
        MANY_TO_ONE,
        ONE_TO_ONE,
        ONE_TO_MANY;

        public boolean uniqueLeft() {
            return this == ONE_TO_ONE || this == ONE_TO_MANY;
        }

        public boolean uniqueRight() {
            return this == ONE_TO_ONE || this == MANY_TO_ONE;
        }
    }

    /** What is done to text keys before they are compared. */
    public enum Normalize {
        TRIM,
        LOWER,
        NUMBER
    }

    /** Whether each task holds a share of the table, or each copy all of it. */
    public enum Placement {
        PARTITIONED,
        BROADCAST
    }
}
