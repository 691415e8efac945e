package dev.kmerge.cli;

import dev.kmerge.spec.JoinReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "merge",
        description = "Join two files as pandas.merge does, and print CSV. It needs no broker.",
        footer = "%nExample:%n  kmerge merge readings.csv stations.csv --on station --how left --indicator")
@SuppressWarnings("UnusedVariable") // the options are read through picocli's model
final class MergeCommand extends FileJoinCommand {
    @Option(
            names = "--on",
            paramLabel = "COL",
            split = ",",
            order = 1,
            description = "The key columns, with one name in both files.")
    private @Nullable List<String> on;

    @Option(names = "--how", paramLabel = "HOW", order = 10, description = "inner (the default), left, right or outer.")
    private @Nullable String how;

    @Option(
            names = "--validate",
            paramLabel = "RULE",
            order = 11,
            description = "Fail where keys repeat: m:1, 1:1 or 1:m.")
    private @Nullable String validate;

    MergeCommand() {
        super(JoinReader.MERGE);
    }
}
