package dev.kmerge.files.merge;

import com.google.common.collect.Lists;
import dev.kmerge.files.read.Sheet;
import dev.kmerge.plan.OutputColumns;
import dev.kmerge.problem.Misuse;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.Join;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Where an output column's cells come from. A shared key stands on both sides, and the indicator on neither.
 *
 * @param left its place in the left file, or -1
 * @param right its place in the right file, or -1
 */
record OutputColumn(String name, int left, int right) {
    /** The join's columns, named by the rules that topics follow. */
    static List<OutputColumn> allOf(Join join, Sheet left, Sheet right) {
        OutputColumns named = OutputColumns.of(join, left.columns(), right.columns());
        named.clash(join.indicator()).ifPresent(sentence -> {
            throw new Misuse(sentence);
        });
        List<OutputColumn> columns = new ArrayList<>();
        named.left().forEach(column -> columns.add(new OutputColumn(column.name(), column.position(), column.twin())));
        named.right().forEach(column -> columns.add(new OutputColumn(column.name(), -1, column.position())));
        if (join.indicator() != null) {
            columns.add(new OutputColumn(join.indicator(), -1, -1));
        }
        return columns;
    }

    /** The pairs of columns that are compared: the keys, then the times of an as-of join. */
    static List<OutputColumn> keysOf(Join join, Sheet left, Sheet right) {
        List<OutputColumn> keys = new ArrayList<>();
        BiConsumer<String, String> add =
                (ours, theirs) -> keys.add(new OutputColumn(ours, left.require(ours), right.require(theirs)));
        for (int i = 0; i < join.leftKeys().size(); i++) {
            add.accept(join.leftKeys().get(i), join.rightKeys().get(i));
        }
        if (join.asOf() != null) {
            add.accept(join.asOf().leftOn(), join.asOf().rightOn());
        }
        return keys;
    }

    static OutputColumn find(List<OutputColumn> columns, String name) {
        List<String> names = Lists.transform(columns, OutputColumn::name);
        if (!names.contains(name)) {
            throw new Misuse("The joined rows have no column '" + name + "'. " + Nearest.hint(name, names));
        }
        return columns.get(names.indexOf(name));
    }

    static List<@Nullable String> cellsOf(List<OutputColumn> columns, RowPair pair) {
        @Nullable String[] ours = pair.left() == null ? null : pair.left().cells();
        @Nullable String[] theirs = pair.right() == null ? null : pair.right().cells();
        @Nullable String[] cells = new String[columns.size()];
        for (int i = 0; i < cells.length; i++) {
            OutputColumn column = columns.get(i);
            if (ours != null && column.left >= 0) {
                cells[i] = ours[column.left];
            } else if (theirs != null && column.right >= 0) {
                cells[i] = theirs[column.right];
            } else if (column.isIndicator()) {
                cells[i] = pair.side().toString();
            }
        }
        return Arrays.asList(cells);
    }

    boolean isIndicator() {
        return left < 0 && right < 0;
    }

    /** The cells as they sort; null where one is missing. */
    static List<@Nullable SortKey> valuesOf(List<OutputColumn> columns, RowPair pair, FileSide ours, FileSide theirs) {
        List<@Nullable SortKey> values = new ArrayList<>(columns.size());
        columns.forEach(column -> values.add(column.valueIn(pair, ours, theirs)));
        return values;
    }

    private @Nullable SortKey valueIn(RowPair pair, FileSide ours, FileSide theirs) {
        if (pair.left() != null && left >= 0) {
            return ours.value(left, pair.left().cells());
        } else if (pair.right() != null && right >= 0) {
            return theirs.value(right, pair.right().cells());
        }
        return isIndicator() ? SortKey.of(pair.side().ordinal()) : null;
    }
}
