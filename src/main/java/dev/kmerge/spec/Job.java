package dev.kmerge.spec;

import java.util.List;

/** One topology file: a stream, its joins in order, and where rows and dead letters go. */
public record Job(String name, Source stream, List<Join> joins, Sink output, Sink unmatched) {}
