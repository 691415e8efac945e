package dev.kmerge.cli;

import com.google.common.base.Stopwatch;
import dev.kmerge.admin.Cluster;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.broker.ScratchFolder;
import dev.kmerge.codec.Formats;
import dev.kmerge.demo.DemoFiles;
import dev.kmerge.demo.Story;
import dev.kmerge.monitor.Monitor;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Misuse;
import dev.kmerge.streams.run.JobRun;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Join a live feed of readings to their stations, on a broker of its own.",
        footer = "%nExamples:%n  kmerge demo%n  kmerge demo --for 30s --port 9092")
final class DemoCommand implements Runnable {
    private static final Duration GLANCE = Duration.ofMillis(10);

    @Spec
    private CommandSpec spec;

    @Option(names = "--for", paramLabel = "DURATION", description = "Stop after this long. Default: at Ctrl-C.")
    private @Nullable Duration length;

    @Option(names = "--port", paramLabel = "PORT", description = "The broker's port. Default: any free one.")
    private int port;

    @Mixin
    private HttpOption http;

    @Option(
            names = "--feed",
            paramLabel = "HOST:PORT",
            description = "Start no broker and no job: only feed the topics 'stations' and 'readings' on this broker,"
                    + " and show what the job there makes of them.")
    private @Nullable String servers;

    @Override
    public void run() {
        CommandLine.ParseResult given = spec.commandLine().getParseResult();
        if (servers != null && (given.hasMatchedOption("--port") || given.hasMatchedOption("--http"))) {
            throw new Misuse("--feed starts no broker and no job, so it takes neither --port nor --http.");
        }
        try (Termination termination = new Termination();
                ScratchFolder scratch = ScratchFolder.create("demo")) {
            Formats formats = new Formats(Map.of());
            Plan plan = Plan.read(DemoFiles.unpack(scratch.path()), formats);
            if (servers == null) {
                runAll(plan, formats, scratch.path(), termination);
            } else {
                try (Cluster cluster = clusterAt(servers);
                        Story story = story(cluster, plan, formats)) {
                    tell(story, () -> termination.await(GLANCE));
                }
            }
        }
    }

    private void runAll(Plan plan, Formats formats, Path folder, Termination termination) {
        PrintWriter err = spec.commandLine().getErr();
        try (Monitor monitor = http.open(true);
                EmbeddedBroker broker = EmbeddedBroker.start(port, folder.resolve("kafka"));
                Cluster cluster = clusterAt(broker.address())) {
            err.println("Kafka is listening on " + broker.address() + ", for the job in " + DemoFiles.TOPOLOGY + ".");
            try (Story story = story(cluster, plan, formats);
                    JobRun run =
                            JobRun.start(plan, formats, cluster, JobRun.Options.continuous(folder.resolve("state")))) {
                if (monitor != null) {
                    monitor.show(run, cluster, formats, DemoFiles.TOPOLOGY);
                    monitor.offerTryAJoin();
                    err.println("The monitor is at " + monitor.url() + " and 'Try a join' at " + monitor.url() + "try");
                }
                tell(story, () -> run.await(Duration.ZERO) || termination.await(GLANCE));
            }
        }
    }

    private static Cluster clusterAt(String address) {
        return new Cluster(Map.of("bootstrap.servers", address));
    }

    private Story story(Cluster cluster, Plan plan, Formats formats) {
        return new Story(
                cluster,
                plan,
                formats,
                spec.commandLine().getOut(),
                spec.commandLine().getErr());
    }

    private void tell(Story story, BooleanSupplier isStopped) {
        Stopwatch told = Stopwatch.createStarted();
        while ((length == null || told.elapsed().compareTo(length) < 0) && !isStopped.getAsBoolean()) {
            story.advance();
        }
    }
}
