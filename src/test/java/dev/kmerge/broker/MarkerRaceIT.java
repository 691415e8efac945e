package dev.kmerge.broker;

import static dev.kmerge.testing.BrokerInternals.field;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import dev.kmerge.admin.Cluster;
import dev.kmerge.testing.BrokerInternals;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.coordinator.transaction.TransactionMetadata;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A broker starts with a transaction that has timed out. The race is made certain by holding up every change of
 * leadership from when the coordinator begins to abort the transaction until it is done.
 */
@Timeout(120)
class MarkerRaceIT {
    private static final String ID = "open";
    private static final List<String> TOPICS = List.of("out");

    @TempDir
    private Path folder;

    private Cluster cluster;
    private Map<String, String> settings;

    @BeforeEach
    void stopInMidTransaction() {
        Producer<byte[], byte[]> producer;
        try (EmbeddedBroker broker = EmbeddedBroker.start(
                0, folder, Map.of("transaction.abort.timed.out.transaction.cleanup.interval.ms", "600000"))) {
            settings = EmbeddedBroker.settings(
                    HostAndPort.fromString(broker.address()).getPort(), folder.toString());
            cluster = new Cluster(Map.of("bootstrap.servers", broker.address()));
            cluster.topics().createMissing(List.of(new NewTopic("out", 1, (short) 1)));
            producer = cluster.producer(Map.of("transactional.id", ID, "transaction.timeout.ms", 1));
            producer.initTransactions();
            producer.beginTransaction();
            cluster.await(producer.send(new ProducerRecord<>("out", new byte[1])));
        }
        producer.close(Duration.ZERO);
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "10");
    }

    @AfterEach
    void closeCluster() {
        cluster.close();
    }

    @Test
    void ourBrokerWritesTheMarker() throws Exception {
        try (CombinedServer server = new CombinedServer(new KafkaConfig(settings))) {
            CompletableFuture<Void> aborted = holdUpLeadershipChanges(field(server, "broker", BrokerServer.class));
            server.start();
            aborted.get();
            assertThat(stableEnds()).containsExactly(2L);
        }
    }

    /** Once this fails, Kafka has mended the fault, and its own server can take the place of ours. */
    @Test
    void kafkasOwnStartLeavesItOut() throws Exception {
        settings.put("broker.session.timeout.ms", "4000");
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings), Time.SYSTEM);
        try {
            CompletableFuture<Void> aborted = holdUpLeadershipChanges(
                    (BrokerServer) field(server, "broker", scala.Option.class).get());
            server.startup();
            aborted.get();
            assertThat(stableEnds()).containsExactly(0L);
        } finally {
            server.shutdown();
        }
    }

    private Collection<Long> stableEnds() {
        return cluster.topics().ends(TOPICS, IsolationLevel.READ_COMMITTED).values();
    }

    private static CompletableFuture<Void> holdUpLeadershipChanges(BrokerServer broker) {
        return CompletableFuture.runAsync(
                () -> {
                    awaitState(broker, EnumSet.of(TransactionState.PREPARE_ABORT, TransactionState.COMPLETE_ABORT));
                    synchronized (field(broker.replicaManager(), "replicaStateChangeLock", Object.class)) {
                        awaitState(broker, EnumSet.of(TransactionState.COMPLETE_ABORT));
                    }
                },
                work -> new Thread(work).start());
    }

    private static void awaitState(BrokerServer broker, Set<TransactionState> states) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> {
                    TransactionMetadata transaction = BrokerInternals.transaction(broker, ID);
                    return transaction != null && states.contains(transaction.state());
                });
    }
}
