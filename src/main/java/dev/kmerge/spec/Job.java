package dev.kmerge.spec;

import java.util.List;
import java.util.stream.Stream;

/** One topology file: a stream, its joins in order, and where rows and dead letters go. */
public record Job(String name, Source stream, List<Join> joins, Sink output, Sink unmatched) {
    /** The stream, then the table of each join. */
    public List<Source> sources() {
        return Stream.concat(Stream.of(stream), joins.stream().map(Join::table)).toList();
    }
}
