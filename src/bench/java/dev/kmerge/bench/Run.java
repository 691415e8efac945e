package dev.kmerge.bench;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.broker.ScratchFolder;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One contender's process, from fresh state, as seen from outside. Closing it removes all that it made. */
final class Run implements AutoCloseable {
    private static final Duration LONGEST_START = Duration.ofMinutes(15);

    final Topics topics;
    final Contender contender;
    final String output;
    final Path topology;

    private final Stage stage;
    private final String job;
    private final ScratchFolder folder;
    private final Path log;
    private final List<TopicPartition> outputPartitions;
    private final String address = EmbeddedBroker.HOST + ":" + Stage.freePort();
    private final Process process;
    private final @Nullable OpenPage page;
    private final Stopwatch age;

    Run(Topics topics, Contender contender, boolean keepsAllRows) throws IOException {
        this.topics = topics;
        this.contender = contender;
        stage = topics.stage;
        job = stage.newName("job");
        output = job + "-rows";
        folder = new ScratchFolder(Files.createDirectory(stage.scratch.path().resolve(job)));
        log = folder.path().resolve("log");
        topology = topics.topology(folder.path(), job, output, contender);
        if (keepsAllRows) {
            stage.createTopic(output, topics.data.partitions());
        } else {
            stage.createShortTopic(output, topics.data.partitions());
            stage.createShortTopic(output + "-unmatched", topics.data.partitions());
        }
        outputPartitions = stage.cluster.topics().partitions(output);
        process =
                command().redirectErrorStream(true).redirectOutput(log.toFile()).start();
        age = Stopwatch.createStarted();
        page = contender == Contender.KMERGE_WATCHED ? new OpenPage(address) : null;
    }

    private ProcessBuilder command() throws IOException {
        String state = folder.path().resolve("state").toString();
        ProcessBuilder command = Stage.kmerge(
                "run",
                topology.toString(),
                "--bootstrap-server",
                stage.cluster.address(),
                "--state-dir",
                state,
                "--http",
                address);
        if (topics.data.format() == Format.AVRO_CONFLUENT) {
            command.command().addAll(List.of("--schema-registry-url", stage.registry.url()));
        }
        if (contender.peer != null) {
            // A peer starts through the launcher too, and so gets its very JVM flags: a main class among the JVM's
            // options takes the place of kmerge's jar. A killed peer leaves its temporary files in the run's folder.
            Path arguments = Files.write(
                    folder.path().resolve("arguments"),
                    Stream.of(
                                    "-Djava.io.tmpdir=" + folder.path(),
                                    "-cp",
                                    System.getProperty("java.class.path"),
                                    contender.peer.getName(),
                                    topology,
                                    stage.cluster.address(),
                                    state,
                                    contender.name(),
                                    topics.data.placement() == Dataset.Placement.KEYED,
                                    threads())
                            .map(argument -> "\"" + argument + "\"")
                            .toList());
            command.environment().merge("KMERGE_JAVA_OPTS", "@" + arguments, (own, added) -> own + " " + added);
        }
        return command;
    }

    /** As many as kmerge takes by default. */
    private int threads() {
        return Ints.min(Runtime.getRuntime().availableProcessors(), topics.data.partitions(), 8);
    }

    /** Seconds since the process was started. */
    double seconds() {
        return age.elapsed().toNanos() / 1e9;
    }

    double cpuSeconds() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
    }

    /** The most resident memory so far; NaN on a system that does not tell. */
    double peakMegabytes() {
        try (Stream<String> status = Files.lines(Path.of("/proc", Long.toString(process.pid()), "status"))) {
            return status.filter(line -> line.startsWith("VmHWM:"))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                    .findFirst()
                    .orElse(Double.NaN);
        } catch (IOException e) {
            return Double.NaN;
        }
    }

    /** The rows in the output, committed or not, with a few transaction markers among them. */
    long rowsWritten() {
        return Topics.sum(stage.ends(outputPartitions).values());
    }

    /** The readings that the contender has committed as consumed. */
    long readingsConsumed() {
        String readings = topics.nameOf(topics.data.readings());
        return stage
                .cluster
                .await(stage.cluster.admin().listConsumerGroupOffsets(job).partitionsToOffsetAndMetadata())
                .entrySet()
                .stream()
                .filter(entry -> entry.getKey().topic().equals(readings) && entry.getValue() != null)
                .mapToLong(entry -> entry.getValue().offset())
                .sum();
    }

    /** Waits for the first row, and returns how many seconds after the start it came. */
    double awaitFirstRow() {
        while (rowsWritten() == 0) {
            if (seconds() > LONGEST_START.toSeconds()) {
                throw failure("wrote no row");
            }
            pause(Duration.ofMillis(100));
        }
        return seconds();
    }

    /** Lets the contender work for a while. */
    void pause(Duration duration) {
        Uninterruptibles.sleepUninterruptibly(duration);
        if (!process.isAlive()) {
            throw failure("exited with " + process.exitValue());
        }
    }

    Failure failure(String what) {
        return new Failure((contender + " " + what + ".\n" + TextFile.read(log)).strip());
    }

    @Override
    public void close() {
        if (page != null) {
            page.close();
        }
        process.destroyForcibly().onExit().join();
        stage.deleteTopics(job);
        folder.close();
    }
}
