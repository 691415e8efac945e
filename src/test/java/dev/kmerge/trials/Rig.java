package dev.kmerge.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.FormatMethod;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.cli.Main;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.registry.StandInRegistry;
import dev.kmerge.plan.Plan;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** A broker, a registry and the copies of one job, all of which end with it. */
final class Rig implements AutoCloseable {
    static final String JOB = "trial";
    static final String LOADING = "Loading the tables";
    static final String LOADED = "The tables are loaded";
    static final int PARTITIONS = 4;
    /** The heap that the launcher gives {@code run}. */
    static final List<String> LAUNCHER = List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+UseParallelGC",
            "-Xms384m",
            "-Xmn192m",
            "-Xmx1g",
            "-XX:MetaspaceSize=128m",
            "-XX:InlineSmallCode=1000",
            "-XX:FreqInlineSize=100",
            "-XX:MaxInlineLevel=9");
    /** For processes that have little to do, and start often. */
    static final List<String> LIGHT = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx512m");

    /** At Kafka's own default, it lets a process on a crowded machine wait for its first answer. */
    private static final String API_TIMEOUT = "default.api.timeout.ms";

    private static final Duration PATIENCE = Duration.ofMinutes(Long.getLong("patience", 5));

    final StandInRegistry registry = new StandInRegistry();
    final Cluster cluster;
    final Producer<byte[], byte[]> producer;

    private final Path folder;
    private final List<String> flags;
    private final int port = freePort();
    private final List<Jvm> started = new ArrayList<>();
    /** Further Kafka properties for every copy and command. */
    final List<String> properties = new ArrayList<>();

    private Jvm broker;
    GroupOffsets groupOffsets;

    Rig(Path folder, List<String> flags) throws Exception {
        this.folder = folder;
        this.flags = flags;
        startBroker();
        cluster = new Cluster(Map.of("bootstrap.servers", EmbeddedBroker.HOST + ":" + port, API_TIMEOUT, "60000"));
        producer = cluster.producer(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
        for (Topic topic : Topic.values()) {
            Files.writeString(folder.resolve(topic + ".avsc"), topic.schema.toString());
        }
        cluster.topics()
                .createMissing(Stream.of(Topic.values())
                        .map(topic ->
                                new NewTopic(topic.toString(), topic == Topic.READINGS ? PARTITIONS : 2, (short) 1))
                        .toList());
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    void startBroker() throws Exception {
        broker = start(
                "broker",
                TrialBroker.class,
                List.of("" + port, folder.resolve("kafka").toString()));
        broker.awaitSaying(TrialBroker.READY);
    }

    void killBroker() {
        broker.kill();
    }

    /** Writes the topology that copies run from now on. Its output is "out", and its dead letters "out-unmatched". */
    void define(String streamFormat, String outputFormat, String... joins) throws IOException {
        Files.writeString(
                folder.resolve("job.yaml"), """
                name: %s
                stream: {topic: readings, schema: readings.avsc, format: %s}
                joins: [%s]
                output: {topic: out, format: %s}
                unmatched: {topic: out-unmatched, format: %4$s}
                """.formatted(JOB, streamFormat, String.join(", ", joins), outputFormat));
        groupOffsets = new GroupOffsets(
                cluster,
                Plan.read(folder.resolve("job.yaml"), new Formats(Map.of("schema.registry.url", registry.url())))
                        .job());
    }

    Path stateDir(int copy) {
        return folder.resolve("state-" + copy);
    }

    /** Starts a copy, and returns once its tables are loaded. */
    Jvm loadedCopy(int copy) throws Exception {
        Jvm jvm = startCopy(copy);
        jvm.awaitSaying(LOADED);
        return jvm;
    }

    Jvm startCopy(int copy) throws IOException {
        return command("run", "copy-" + copy, "--state-dir=" + stateDir(copy), "--http=off");
    }

    /** Starts a command other than {@code run} on the job. */
    Jvm command(String name) throws IOException {
        return command(name, name);
    }

    private Jvm command(String name, String logName, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                name,
                folder.resolve("job.yaml").toString(),
                "--bootstrap-server=" + cluster.address(),
                "--schema-registry-url=" + registry.url(),
                "--command-property=" + API_TIMEOUT + "=60000"));
        properties.forEach(property -> arguments.add("--command-property=" + property));
        arguments.addAll(List.of(options));
        return start(logName, Main.class, arguments);
    }

    private Jvm start(String name, Class<?> main, List<String> arguments) throws IOException {
        List<String> all = new ArrayList<>(flags);
        all.addAll(List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
        all.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=" + System.getProperty("log", "warn"));
        all.add("-Djava.io.tmpdir=" + folder); // a killed copy leaves RocksDB's library behind
        Jvm jvm = Jvm.start(folder.resolve("%03d-%s.log".formatted(started.size(), name)), all, main, arguments);
        started.add(jvm);
        return jvm;
    }

    Map<TopicPartition, Long> streamEnds() {
        return cluster.topics().ends(List.of("readings"), IsolationLevel.READ_COMMITTED);
    }

    /** How many readings the job has not committed yet. */
    long unread() {
        return groupOffsets.behind(streamEnds());
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        assertThat(comesTrue(condition)).as("%s, within %s", what, PATIENCE).isTrue();
    }

    static boolean comesTrue(Callable<Boolean> condition) throws Exception {
        for (Stopwatch waited = Stopwatch.createStarted(); !condition.call(); Thread.sleep(100)) {
            if (waited.elapsed().compareTo(PATIENCE) > 0) {
                return false;
            }
        }
        return true;
    }

    /** Prints a finding beside the machine's load, which any time in it depends on. */
    @FormatMethod
    static void report(String format, Object... values) {
        System.out.printf(
                Locale.ROOT,
                "%tT %s (load %.1f)%n",
                LocalTime.now(ZoneId.systemDefault()),
                String.format(Locale.ROOT, format, values),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        cluster.close();
        started.forEach(Jvm::kill);
        registry.close();
    }
}
