package dev.kmerge.files.merge;

import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code --group-by} and {@code --agg} ask for.
 *
 * @param aggregates each as {@code column=function}
 */
public record Grouping(List<String> columns, List<String> aggregates) {
    public static final Grouping NONE = new Grouping(List.of(), List.of());

    /** The output columns that it reads. */
    Stream<String> reads() {
        return Stream.concat(
                columns.stream(),
                aggregates.stream().map(text -> Aggregate.parse(text).column()));
    }
}
