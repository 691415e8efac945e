package dev.kmerge.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multiset;
import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Counted;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Visible;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.replay.ReadingCount;
import dev.kmerge.unmatched.replay.Replay;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "replay",
        description = "Join again, once each, the readings whose dead letters would now match.",
        footer =
                "%nExamples:%n  kmerge replay topology/stations.yaml --dry-run%n  kmerge replay topology/stations.yaml --key ridge --since 1h")
final class ReplayCommand implements Runnable {
    private static final int KEYS_NAMED = 5;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPOLOGY", description = "The topology file.")
    private Path file;

    @Option(names = "--key", paramLabel = "KEY", description = "Only this key, as `kmerge unmatched -o json` gives it.")
    private @Nullable String key;

    @Mixin
    private SinceOption since;

    @Option(names = "--dry-run", description = "Say what would be queued, and write nothing.")
    private boolean dryRun;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        try (Formats formats = new Formats(kafka.properties());
                Cluster cluster = kafka.cluster()) {
            Plan plan = Plan.read(file, formats);
            tell(plan.job(), Replay.run(plan, formats, cluster, new Replay.Selection(key, since.start()), dryRun));
        }
    }

    private void tell(Job job, Replay.Result result) {
        PrintWriter err = spec.commandLine().getErr();
        if (result.queued().total() > 0) {
            err.println((dryRun ? "Would queue " : "Queued ") + describe(result.queued(), "reading")
                    + " for the running or next `kmerge run`.");
        } else {
            err.println("Nothing to replay" + (key == null ? "" : " for the key " + Visible.key(key)) + ".");
        }
        if (result.missing().total() > 0) {
            err.println("Still unmatched: " + describe(result.missing(), "reading") + ".");
        }
        result.skipped().forEach((why, count) -> err.println(leftOut("Skipped ", describe(count, "record"), why)));
        UnmatchedTable.noteUnreadable(result.unreadable(), job, err);
        if (!result.refused().isEmpty()) {
            throw new Failure(result.refused().entrySet().stream()
                    .map(refusal -> leftOut("Refused ", describe(refusal.getValue(), "reading"), refusal.getKey()))
                    .collect(joining("\n")));
        }
    }

    private static String leftOut(String verb, String what, String why) {
        return verb + what + ": " + Visible.text(why) + ".";
    }

    private static String describe(ReadingCount count, String noun) {
        Set<Multiset.Entry<String>> keys = count.keys().entrySet();
        String named = keys.stream()
                .limit(KEYS_NAMED)
                .map(key ->
                        String.format(Locale.ROOT, "%s: %,d", UnmatchedTable.cell(key.getElement()), key.getCount()))
                .collect(joining(", ", " (", keys.size() > KEYS_NAMED ? ", ...)" : ")"));
        return Counted.of(count.total(), noun) + (keys.isEmpty() ? "" : named);
    }
}
