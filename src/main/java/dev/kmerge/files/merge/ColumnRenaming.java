package dev.kmerge.files.merge;

import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A join with its columns called by other names. Files know a column as typed, and plans as Avro spells it. */
final class ColumnRenaming {
    private ColumnRenaming() {}

    /** The join as it is, with each column's name passed through its side's function. */
    static Join of(Join join, UnaryOperator<String> left, UnaryOperator<String> right) {
        return of(join, left, right, true);
    }

    /** The join without what only row schemas or checks its output, which files do on the cells as typed. */
    static Join forMatching(Join join, UnaryOperator<String> left, UnaryOperator<String> right) {
        return of(join, left, right, false);
    }

    private static Join of(Join join, UnaryOperator<String> left, UnaryOperator<String> right, boolean whole) {
        List<String> columns = whole ? join.columns() : List.of();
        Map<String, String> rename = new LinkedHashMap<>();
        join.rename().forEach((name, renamed) -> rename.put(right.apply(name), renamed));
        AsOf asOf = join.asOf();
        return new Join(
                join.name(),
                join.table(),
                join.leftKeys().stream().map(left).toList(),
                join.rightKeys().stream().map(right).toList(),
                join.where(),
                join.how(),
                whole ? join.validate() : Join.Validate.MANY_TO_MANY,
                whole ? join.indicator() : null,
                whole ? join.leftSuffix() : "__left",
                whole ? join.rightSuffix() : "__right",
                columns == null ? null : columns.stream().map(right).toList(),
                whole ? rename : Map.of(),
                join.normalize(),
                join.patience(),
                join.rightOnlyAfter(),
                join.placement(),
                asOf == null
                        ? null
                        : new AsOf(
                                left.apply(asOf.leftOn()),
                                right.apply(asOf.rightOn()),
                                asOf.direction(),
                                asOf.allowExactMatches(),
                                asOf.tolerance(),
                                asOf.history()),
                join.lines());
    }
}
