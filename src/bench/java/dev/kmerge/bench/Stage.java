package dev.kmerge.bench;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.kmerge.admin.Cluster;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.broker.ScratchFolder;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** What all trials share: one broker in a process of its own, a registry and a scratch folder. */
final class Stage implements AutoCloseable {
    private static final String LAUNCHER = System.getProperty("kmerge.launcher");
    private static final int SHORT_TOPIC_BYTES = 128 << 20;

    final ScratchFolder scratch = ScratchFolder.create("bench");
    final Registry registry = new Registry();
    final Cluster cluster;

    private final Thread onSignal = new Thread(this::clear);
    private int names;

    Stage() throws IOException, InterruptedException {
        Runtime.getRuntime().addShutdownHook(onSignal);
        String port = freePort();
        cluster = new Cluster(Map.of("bootstrap.servers", EmbeddedBroker.HOST + ":" + port));
        Path log = scratch.path().resolve("broker.log");
        ProcessBuilder command = kmerge(
                        "broker",
                        "--port",
                        port,
                        "--data-dir",
                        scratch.path().resolve("kafka").toString(),
                        // Old rows must go within seconds.
                        "--override=log.initial.task.delay.ms=500",
                        "--override=log.retention.check.interval.ms=500")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());

        Process broker = command.start();
        while (!Files.readString(log).contains("listening")) {
            if (broker.waitFor(100, TimeUnit.MILLISECONDS)) {
                throw new Failure("The broker did not start: " + Files.readString(log));
            }
        }
        // A deleted topic's files go at once, or writing them to disk would slow the next contender.
        cluster.await(cluster.admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, ""),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("log.segment.delete.delay.ms", "100"), AlterConfigOp.OpType.SET))))
                .all());
    }

    static ProcessBuilder kmerge(String... arguments) {
        return new ProcessBuilder(new ArrayList<>(Lists.asList(LAUNCHER, arguments)));
    }

    static String freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return Integer.toString(socket.getLocalPort());
        }
    }

    /** A name that no topic or group begins with yet. */
    String newName(String kind) {
        return kind + Strings.padStart(Integer.toString(++names), 4, '0');
    }

    void createTopic(String topic, int partitions) {
        createTopic(topic, partitions, Map.of("retention.ms", "-1"));
    }

    /**
     * A topic that keeps only its latest records, so that the broker uses its page cache again, as one that has run for a
     * while does. A virtual machine can take longer over fresh memory than a contender does over the row that goes in it.
     */
    void createShortTopic(String topic, int partitions) {
        String bytes = Integer.toString(SHORT_TOPIC_BYTES / partitions);
        createTopic(topic, partitions, Map.of("retention.ms", "-1", "retention.bytes", bytes, "segment.bytes", bytes));
    }

    private void createTopic(String topic, int partitions, Map<String, String> settings) {
        cluster.topics().createMissing(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)));
    }

    Map<TopicPartition, Long> ends(List<TopicPartition> partitions) {
        return cluster.topics().offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    void deleteTopics(String prefix) {
        Set<String> topics = cluster.await(cluster.admin().listTopics().names());
        cluster.await(cluster.admin()
                .deleteTopics(Sets.filter(topics, topic -> topic.startsWith(prefix)))
                .all());
    }

    private void clear() {
        ProcessHandle.current().children().forEach(child -> {
            child.destroyForcibly();
            child.onExit().join();
        });
        scratch.close();
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(onSignal);
        cluster.close();
        registry.close();
        clear();
    }
}
