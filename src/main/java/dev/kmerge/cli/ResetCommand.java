package dev.kmerge.cli;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Counted;
import dev.kmerge.reset.Reset;
import dev.kmerge.spec.Job;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "reset",
        description =
                "Rebuild a job's internal topics and state, after a change that they cannot follow. Table rows and waiting readings are kept, and your own topics are left alone.",
        footer = "%nExamples:%n  kmerge reset topology/stations.yaml --dry-run%n  kmerge reset topology/stations.yaml")
final class ResetCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPOLOGY", description = "The topology file, as it is to run next.")
    private Path file;

    @Option(
            names = "--from-start",
            description = "Also read the stream again from its beginning. Rows already written are written again.")
    private boolean fromStart;

    @Option(names = "--dry-run", description = "Say what would be done, and do nothing.")
    private boolean isDryRun;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        try (Formats formats = new Formats(kafka.properties());
                Cluster cluster = kafka.cluster()) {
            Plan plan = Plan.read(file, formats);
            Optional<Reset.Outcome> done = new Reset(cluster, plan, formats, fromStart).run(isDryRun);

            spec.commandLine()
                    .getErr()
                    .println(done.map(outcome -> describe(outcome, plan.job()))
                            .orElse("'" + plan.job().name() + "' has never run here, so there is nothing to reset."));
        }
    }

    private String describe(Reset.Outcome outcome, Job job) {
        return String.format(
                Locale.ROOT,
                "%s %s.%n%s %s. %3$s %s%s. The next run reads '%s' %s.",
                isDryRun ? "Would rebuild" : "Rebuilt",
                String.join(", ", outcome.rebuilt()),
                isDryRun ? "Would keep" : "Kept",
                Counted.of(outcome.readings(), "waiting reading"),
                Counted.of(outcome.rows(), "table row"),
                outcome.lostRows() == 0
                        ? ""
                        : ", but not " + Counted.of(outcome.lostRows(), "row") + " that the topology cannot read; see '"
                                + job.unmatched().topic() + "'",
                job.stream().topic(),
                outcome.keepsPosition()
                        ? "on from where the last stopped"
                        : fromStart ? "from the start" : "from its 'start'");
    }
}
