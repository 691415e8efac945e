package dev.kmerge.broker;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.slf4j.LoggerFactory;

/**
 * Kafka's controller and broker in one process, started so that the broker never loses its partitions while it runs.
 * Kafka 4.4 leaves out the transaction markers of partitions without a leader (KAFKA-20734), and a broker that starts
 * the usual way first leads under its last registration, and is then fenced.
 */
final class CombinedServer implements AutoCloseable {

    private final ControllerServer controller;
    private final BrokerServer broker;
    private final int node;

    CombinedServer(KafkaConfig config) {
        node = config.nodeId();
        var folders = KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
        SharedServer shared = new SharedServer(
                config,
                folders._1(),
                Time.SYSTEM,
                Server.initializeMetrics(
                        config, Time.SYSTEM, folders._1().clusterId().orElseThrow()),
                CompletableFuture.completedFuture(
                        QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
                List.of(),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), folders._2());
        broker = new BrokerServer(shared);
    }

    void start() throws InterruptedException, ExecutionException {
        controller.startup();
        endLastRegistration();
        broker.startup();
    }

    /** Returns once the metadata that the broker will start from has no broker in it. */
    private void endLastRegistration() throws InterruptedException, ExecutionException {
        while (!controller.controller().isActive()
                || controller.metadataCache().currentImage().isEmpty()) {
            Thread.sleep(5);
        }
        if (isRegistered()) {
            controller
                    .controller()
                    .unregisterBroker(
                            new ControllerRequestContext(
                                    new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty()),
                            node)
                    .get();
        }
        while (isRegistered()) {
            Thread.sleep(5);
        }
    }

    private boolean isRegistered() {
        return controller.metadataCache().currentImage().cluster().brokers().containsKey(node);
    }

    @Override
    public void close() {
        broker.shutdown();
        controller.shutdown();
        broker.awaitShutdown();
        controller.awaitShutdown();
    }
}
