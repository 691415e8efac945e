package dev.kmerge.cli;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.monitor.Monitor;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.run.JobRun;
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
        name = "run",
        description = "Run a topology. Start more copies to scale out.",
        footer =
                "%nExamples:%n  kmerge run topology/stations.yaml%n  kmerge run topology/stations.yaml --until-end --bootstrap-server kafka:9092")
final class RunCommand implements Runnable {
    private static final Duration GLANCE = Duration.ofMillis(400);

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPOLOGY", description = "The topology file.")
    private Path file;

    @Option(
            names = "--until-end",
            description = "Join what the stream holds now, let nothing wait, print the tally and exit.")
    private boolean untilEnd;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where local state is kept (default: kmerge-USER in the temporary directory).")
    private Path stateDir = Path.of(System.getProperty("java.io.tmpdir"), "kmerge-" + System.getProperty("user.name"));

    @Option(
            names = "--accept-table-gaps",
            description =
                    "Go on where table records were deleted before the job read them. Later runs need not be told again.")
    private boolean acceptsTableGaps;

    @Mixin
    private HttpOption http;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        PrintWriter err = spec.commandLine().getErr();
        Formats formats = new Formats(kafka.properties());
        Plan plan = Plan.read(file, formats);
        try (Monitor monitor = http.open(!untilEnd);
                Cluster cluster = kafka.cluster();
                Termination termination = new Termination()) {
            JobRun run = JobRun.start(plan, formats, cluster, new JobRun.Options(stateDir, untilEnd, acceptsTableGaps));
            RunReport report = new RunReport(run, err);
            boolean hasEnded = false;
            try (run) {
                if (monitor != null) {
                    monitor.show(run, cluster, formats, file.toString());
                    err.println("The monitor is at " + monitor.url());
                }
                err.println("Loading the tables of '" + plan.job().name() + "'...");
                // Whichever is the likelier end is waited for, and the other glanced at.
                while (!hasEnded && !termination.await(untilEnd ? Duration.ZERO : GLANCE)) {
                    hasEnded = run.await(untilEnd ? GLANCE : Duration.ZERO);
                    report.progress(untilEnd);
                }
            }
            report.summarize();
            if (untilEnd && !hasEnded) {
                throw new Failure("Stopped before the end; the next run goes on from here.");
            }
        }
    }
}
