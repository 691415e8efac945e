package dev.kmerge.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionsIT {
    private static final String PROCESS = "-eb7c46c2-eb21-4d35-8777-274bbed60258-1";

    @Test
    void abortsOnlyTheJobsOwnThatHaveTimedOut(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, folder);
                Cluster patient = cluster(broker, "600000");
                Cluster hasty = cluster(broker, "0");
                Producer<byte[], byte[]> own = patient.producer(Map.of("transactional.id", "job" + PROCESS));
                Producer<byte[], byte[]> other = patient.producer(Map.of("transactional.id", "job-2" + PROCESS))) {
            patient.topics().createMissing(List.of(new NewTopic("out", 1, (short) 1)));
            for (Producer<byte[], byte[]> producer : List.of(own, other)) {
                producer.initTransactions();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("out", new byte[1])).get();
            }
            new Transactions(patient, "job").abortTimedOut();
            assertThat(open(patient)).containsExactlyInAnyOrder("job" + PROCESS, "job-2" + PROCESS);
            new Transactions(hasty, "job").abortTimedOut();
            assertThat(open(patient)).containsExactly("job-2" + PROCESS);
        }
    }

    private static Cluster cluster(EmbeddedBroker broker, String timeoutMs) {
        return new Cluster(Map.of("bootstrap.servers", broker.address(), "transaction.timeout.ms", timeoutMs));
    }

    private static Stream<String> open(Cluster cluster) {
        return cluster.await(cluster.admin().listTransactions().all()).stream()
                .filter(transaction -> transaction.state() == TransactionState.ONGOING)
                .map(TransactionListing::transactionalId);
    }
}
