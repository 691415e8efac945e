package dev.kmerge.files.merge;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.kmerge.codec.Scalar;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Folds the joined rows into one row a group, sorted by group as pandas' groupby sorts them. */
final class Groups {
    private static final class Group {
        private final List<@Nullable String> cells;
        private final List<Aggregate.Running> running;
        private long rows;

        Group(List<@Nullable String> cells, List<Aggregate> aggregates) {
            this.cells = cells;
            running = aggregates.stream()
                    .map(aggregate -> aggregate.new Running())
                    .toList();
        }
    }

    private final FileSide left;
    private final FileSide right;
    private final List<OutputColumn> keys;
    private final List<Aggregate> aggregates;
    private final List<OutputColumn> sources;
    private final Map<List<@Nullable SortKey>, Group> groups = new TreeMap<>(SortKey.KEY_ORDER);
    private long ungrouped;

    Groups(Grouping grouping, List<OutputColumn> columns, FileSide left, FileSide right) {
        this.left = left;
        this.right = right;
        keys = grouping.columns().stream()
                .map(name -> OutputColumn.find(columns, name))
                .toList();
        aggregates =
                grouping.aggregates().stream().map(Aggregate::parse).distinct().toList();
        sources = aggregates.stream()
                .map(aggregate -> OutputColumn.find(columns, aggregate.column()))
                .toList();
        for (int i = 0; i < sources.size(); i++) {
            if (aggregates.get(i).adds()) {
                requireNumbers(sources.get(i));
            }
        }
        if (keys.isEmpty()) {
            groups.put(List.of(), new Group(List.of(), aggregates));
        }
    }

    private void requireNumbers(OutputColumn source) {
        String needs = "A sum or a mean of '" + source.name() + "' needs numbers.";
        if (source.isIndicator()) {
            throw new Misuse(needs);
        }
        FileSide side = source.left() >= 0 ? left : right;
        int index = source.left() >= 0 ? source.left() : source.right();
        if (side.kind(index) != Scalar.Kind.NUMBER) {
            throw new Failure(side.column(index).whyText().map(why -> why + " ").orElse("") + needs);
        }
    }

    /** An aggregate has its column's name, and its function's too where that name would stand twice. */
    List<String> names() {
        List<String> names = new ArrayList<>(Lists.transform(keys, OutputColumn::name));
        Multiset<OutputColumn> uses = HashMultiset.create(Iterables.concat(keys, sources));
        for (int i = 0; i < sources.size(); i++) {
            OutputColumn source = sources.get(i);
            names.add(source.name()
                    + (uses.count(source) > 1 ? "_" + aggregates.get(i).operation() : ""));
        }
        if (aggregates.isEmpty()) {
            names.add("size");
        }
        return names;
    }

    void add(RowPair pair) {
        List<@Nullable SortKey> key = OutputColumn.valuesOf(keys, pair, left, right);
        if (key.contains(null)) {
            ungrouped++;
            return;
        }
        Group group = groups.computeIfAbsent(key, _ -> new Group(OutputColumn.cellsOf(keys, pair), aggregates));
        group.rows++;
        List<@Nullable String> cells = OutputColumn.cellsOf(sources, pair);
        List<@Nullable SortKey> values = OutputColumn.valuesOf(sources, pair, left, right);
        for (int i = 0; i < sources.size(); i++) {
            SortKey value = values.get(i);
            if (value != null) {
                group.running.get(i).add(value, cells.get(i));
            }
        }
    }

    void finish(Consumer<List<@Nullable String>> rows, Consumer<String> notes) {
        for (Group group : groups.values()) {
            List<@Nullable String> row = new ArrayList<>(group.cells);
            group.running.forEach(running -> row.add(running.result()));
            if (aggregates.isEmpty()) {
                row.add(Long.toString(group.rows));
            }
            rows.accept(row);
        }
        if (ungrouped > 0) {
            notes.accept("Rows in no group, since a --group-by cell is missing: " + ungrouped + ".");
        }
    }
}
