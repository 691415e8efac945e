package dev.kmerge.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** One KRaft node that is both broker and controller, and listens on loopback only. */
public final class EmbeddedBroker implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private static final int NODE = 1;
    // A fixed id lets the formatter recognise a folder that it has formatted before.
    private static final String CLUSTER_ID = "a21lcmdlLWVtYmVkZGVkIQ";

    private final CombinedServer server;
    private final int port;

    private EmbeddedBroker(CombinedServer server, int port) {
        this.server = server;
        this.port = port;
    }

    /** Starts a broker that keeps its topics in {@code dataDir}. Port 0 takes any free one. */
    public static EmbeddedBroker start(int port, Path dataDir) {
        return start(port, dataDir, Map.of());
    }

    /** As {@link #start(int, Path)}, with broker settings of the caller's own. Clients use the listener CLIENTS. */
    public static EmbeddedBroker start(int wantedPort, Path dataDir, Map<String, String> overrides) {
        int port = claim(wantedPort);
        String folder = dataDir.toAbsolutePath().toString();
        Map<String, String> settings = settings(port, folder);
        settings.putAll(overrides);
        CombinedServer server = null;
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(NODE)
                    .setClusterId(CLUSTER_ID)
                    .setControllerListenerName("CONTROLLER")
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setMetadataLogDirectory(folder)
                    .addDirectory(folder)
                    .setIgnoreFormatted(true)
                    .run();
            server = new CombinedServer(new KafkaConfig(settings));
            server.start();
            return new EmbeddedBroker(server, port);
        } catch (Exception e) {
            if (server != null) {
                server.close();
            }
            throw new Failure(
                    "The broker cannot start in " + folder + ": "
                            + Throwables.getRootCause(e).getMessage(),
                    e);
        }
    }

    static Map<String, String> settings(int port, String folder) {
        int controllerPort = claim(0);
        Map<String, String> settings = new HashMap<>();
        settings.put("node.id", "" + NODE);
        settings.put("process.roles", "broker,controller");
        settings.put("log.dirs", folder);
        settings.put("listeners", "CLIENTS://" + HOST + ":" + port + ",CONTROLLER://" + HOST + ":" + controllerPort);
        settings.put("listener.security.protocol.map", "CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "CLIENTS");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", NODE + "@" + HOST + ":" + controllerPort);
        for (String log : List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            settings.put(log + ".replication.factor", "1");
            settings.put(log + ".num.partitions", "1");
        }
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");
        settings.put("auto.create.topics.enable", "false");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
        // The only broker has nobody to hand its partitions to, and would leave transaction markers out while it tried.
        settings.put("controlled.shutdown.enable", "false");
        settings.put("broker.session.timeout.ms", "" + Integer.MAX_VALUE);
        settings.put("broker.heartbeat.interval.ms", "1000");
        settings.put("log.cleaner.dedupe.buffer.size", "" + (16 << 20));
        settings.put("socket.send.buffer.bytes", "-1");
        settings.put("socket.receive.buffer.bytes", "-1");

        return settings;
    }

    /** The port, or any free one for 0, once it is known to be free. */
    private static int claim(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new Failure(
                    "Cannot listen on port " + port + " (" + e.getMessage() + "); choose another with --port.", e);
        }
    }

    /** The value for {@code bootstrap.servers}. */
    public String address() {
        return HOST + ":" + port;
    }

    @Override
    public void close() {
        server.close();
    }
}
