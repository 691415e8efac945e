package dev.kmerge.cli;

import static java.util.Objects.requireNonNull;

import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.broker.ScratchFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "broker",
        description = "Run a one-node Kafka broker on loopback, until stopped.",
        footer = "%nExample:%n  kmerge broker --port 9092 --data-dir kafka-data")
final class BrokerCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 9092.")
    private int port = 9092;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where topics are kept. Without it they last until the broker stops.")
    private @Nullable Path dataDir;

    @Option(
            names = "--override",
            paramLabel = "K=V",
            description = "A broker property, such as log.retention.hours=1; repeat it for more.")
    private Map<String, String> overrides = new HashMap<>();

    @Override
    public void run() {
        try (Termination termination = new Termination();
                ScratchFolder scratch = dataDir == null ? ScratchFolder.create("broker") : null;
                EmbeddedBroker broker = EmbeddedBroker.start(
                        port, scratch != null ? scratch.path() : requireNonNull(dataDir), overrides)) {
            spec.commandLine().getErr().println("Kafka is listening on " + broker.address() + ". Ctrl-C stops it.");
            termination.await(Duration.ofMillis(Long.MAX_VALUE));
        }
    }
}
