package dev.kmerge.cli;

import dev.kmerge.spec.JoinReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "merge-asof",
        description =
                "Join each row of a file to the nearest in time of another, as pandas.merge_asof does. Neither needs to be sorted.",
        footer = "%nExample:%n  kmerge merge-asof trades.csv quotes.csv --on time --by ticker --tolerance 2s")
@SuppressWarnings("UnusedVariable") // the options are read through picocli's model
final class MergeAsOfCommand extends FileJoinCommand {
    @Option(
            names = "--on",
            paramLabel = "COL",
            order = 1,
            description = "The column of numbers, dates or times, with one name in both files.")
    private @Nullable String on;

    @Option(names = "--by", paramLabel = "COL", split = ",", order = 4, description = "Columns that must be equal.")
    private @Nullable List<String> by;

    @Option(
            names = "--left-by",
            paramLabel = "COL",
            split = ",",
            order = 5,
            description = "In place of --by, for LEFT.")
    private @Nullable List<String> leftBy;

    @Option(
            names = "--right-by",
            paramLabel = "COL",
            split = ",",
            order = 6,
            description = "In place of --by, for RIGHT.")
    private @Nullable List<String> rightBy;

    @Option(
            names = "--direction",
            paramLabel = "WAY",
            order = 10,
            description = "backward (the default), forward or nearest.")
    private @Nullable String direction;

    @Option(
            names = "--tolerance",
            paramLabel = "SPAN",
            order = 11,
            description = "The greatest distance: a number, or a duration such as 2h.")
    private @Nullable String tolerance;

    @Option(
            names = "--allow-exact-matches",
            paramLabel = "BOOLEAN",
            arity = "0..1",
            order = 12,
            description = "Whether an equal time matches. Default: true.")
    private @Nullable Boolean allowExactMatches;

    @Option(
            names = "--history",
            paramLabel = "SPAN",
            order = 13,
            description = "Drop versions superseded this far behind their key's newest. Default: all are kept.")
    private @Nullable String history;

    MergeAsOfCommand() {
        super(JoinReader.MERGE_ASOF);
    }
}
