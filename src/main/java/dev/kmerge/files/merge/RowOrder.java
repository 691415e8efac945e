package dev.kmerge.files.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.kmerge.spec.Join;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts pairs in pandas' order. They arrive in the left file's order, and the right file's unmatched rows after them. */
final class RowOrder {
    private record Sortable(List<@Nullable SortKey> key, RowPair pair) {}

    private final @Nullable Function<RowPair, List<@Nullable SortKey>> keyOf;
    private final Consumer<RowPair> next;
    private final List<Sortable> held = new ArrayList<>();

    private RowOrder(@Nullable Function<RowPair, List<@Nullable SortKey>> keyOf, Consumer<RowPair> next) {
        this.keyOf = keyOf;
        this.next = next;
    }

    static RowOrder asTheyCome(Consumer<RowPair> next) {
        return new RowOrder(null, next);
    }

    /** A right join follows the right file, an outer join its keys, an as-of join its time, and any other the left file. */
    static RowOrder of(Join join, FileSide left, FileSide right, Consumer<RowPair> next) {
        if (join.how() == Join.How.RIGHT) {
            return new RowOrder(
                    pair -> List.of(SortKey.of(requireNonNull(pair.right()).line())), next);
        }
        List<OutputColumn> keys = OutputColumn.keysOf(join, left.sheet(), right.sheet());
        List<OutputColumn> by = join.asOf() == null ? keys : List.of(Iterables.getLast(keys));
        boolean sorts = join.asOf() == null
                ? join.how() == Join.How.OUTER && !keys.isEmpty()
                : !isSorted(left, by.get(0).left());
        return sorts ? new RowOrder(pair -> OutputColumn.valuesOf(by, pair, left, right), next) : asTheyCome(next);
    }

    private static boolean isSorted(FileSide side, int time) {
        List<@Nullable SortKey> latest = new ArrayList<>();
        AtomicBoolean sorted = new AtomicBoolean(true);
        side.sheet().scan(column -> column == time, (line, cells) -> {
            if (sorted.get()) {
                latest.add(side.value(time, cells));
                if (latest.size() == 2) {
                    sorted.set(SortKey.ORDER.compare(latest.remove(0), latest.get(0)) <= 0);
                }
            }
        });
        return sorted.get();
    }

    void add(RowPair pair) {
        if (keyOf == null) {
            next.accept(pair);
        } else {
            held.add(new Sortable(
                    keyOf.apply(pair),
                    new RowPair(pair.left() == null ? null : pair.left().packed(), pair.right())));
        }
    }

    void finish() {
        held.sort(Comparator.comparing(Sortable::key, SortKey.KEY_ORDER));
        held.forEach(sortable -> next.accept(sortable.pair()));
    }
}
