package dev.kmerge.cli;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Counted;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.report.UnmatchedKeys;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "unmatched",
        description = "List what is unmatched, by key, most first.",
        footer =
                "%nExamples:%n  kmerge unmatched topology/stations.yaml --since 1h%n  kmerge unmatched topology/stations.yaml -o json")
final class UnmatchedCommand implements Runnable {
    private static final Duration FOLLOW_PERIOD = Duration.ofSeconds(1);
    private static final int TABLE_KEYS = 50;
    private static final int FOLLOWED_JSON_KEYS = 1000;

    private enum Style {
        TABLE,
        JSON
    }

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPOLOGY", description = "The topology file.")
    private Path file;

    @Mixin
    private SinceOption since;

    @Option(names = "--follow", description = "Print the list again whenever it changes, until stopped.")
    private boolean follow;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "STYLE",
            description = "table (the default) for the first " + TABLE_KEYS + " keys, or json for all.")
    private Style style = Style.TABLE;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        try (Formats formats = new Formats(kafka.properties());
                Cluster cluster = kafka.cluster()) {
            Plan plan = Plan.read(file, formats);
            long heap = Runtime.getRuntime().maxMemory() / 5 * 3;
            try (UnmatchedKeys keys = new UnmatchedKeys(plan, formats, cluster, since.start(), heap)) {
                if (follow) {
                    follow(plan.job(), keys);
                } else if (style == Style.JSON) {
                    UnmatchedJson json = new UnmatchedJson(spec.commandLine().getOut());
                    UnmatchedKeys.Totals totals = keys.forEach(json::add);
                    json.end();
                    noteGaps(plan.job(), totals);
                } else {
                    print(plan.job(), keys.snapshot(TABLE_KEYS));
                }
            }
        }
    }

    private void follow(Job job, UnmatchedKeys keys) {
        try (Termination termination = new Termination()) {
            UnmatchedKeys.Snapshot shown = null;
            do {
                UnmatchedKeys.Snapshot snapshot = keys.snapshot(style == Style.JSON ? FOLLOWED_JSON_KEYS : TABLE_KEYS);
                if (!snapshot.equals(shown)) {
                    if (shown != null && style == Style.TABLE) {
                        spec.commandLine().getOut().println();
                    }
                    print(job, snapshot);
                    shown = snapshot;
                }
                // An error here is a reader, such as head, that has had enough.
            } while (!spec.commandLine().getOut().checkError() && !termination.await(FOLLOW_PERIOD));
        }
    }

    private void print(Job job, UnmatchedKeys.Snapshot snapshot) {
        PrintWriter out = spec.commandLine().getOut();
        if (style == Style.JSON) {
            UnmatchedJson json = new UnmatchedJson(out);
            snapshot.keys().forEach(json::add);
            json.end();
        } else {
            UnmatchedTable.print(snapshot.keys(), out);
            out.flush();
            UnmatchedTable.sumUp(snapshot, job, file, spec.commandLine().getErr());
        }
        noteGaps(job, snapshot.totals());
    }

    private void noteGaps(Job job, UnmatchedKeys.Totals totals) {
        PrintWriter err = spec.commandLine().getErr();
        UnmatchedTable.noteUnreadable(totals.unreadable(), job, err);
        if (totals.unlisted() > 0) {
            err.println("The heap has no room for the keys of " + Counted.of(totals.unlisted(), "dead letter")
                    + "; narrow --since, or raise -Xmx in KMERGE_JAVA_OPTS.");
        }
    }
}
