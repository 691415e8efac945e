package dev.kmerge.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.broker.EmbeddedBroker;
import kafka.coordinator.transaction.TransactionStateManager;
import kafka.server.BrokerServer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.coordinator.transaction.TransactionMetadata;
import org.assertj.core.util.introspection.FieldSupport;

/** Reaches into a broker in this process, to bring about faults that otherwise take a race. */
public final class BrokerInternals {
    private BrokerInternals() {}

    public static <T> T field(Object owner, String path, Class<T> type) {
        return FieldSupport.extraction().fieldValue(path, type, owner);
    }

    /** Null until the coordinator has loaded it. */
    public static TransactionMetadata transaction(BrokerServer broker, String id) {
        var state = field(broker.transactionCoordinator(), "txnManager", TransactionStateManager.class)
                .getTransactionState(id)
                .toOption();
        return state.isEmpty() || state.get().isEmpty()
                ? null
                : state.get().get().transactionMetadata();
    }

    /** Makes the coordinator leave out a partition's marker, as it does while the partition has no leader. */
    public static void leaveOutMarker(EmbeddedBroker broker, String id, TopicPartition partition) {
        TransactionMetadata transaction = transaction(field(broker, "server.broker", BrokerServer.class), id);
        assertThat(transaction.inLock(() -> transaction.topicPartitions().remove(partition)))
                .isTrue();
    }
}
