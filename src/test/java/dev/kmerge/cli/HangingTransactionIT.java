package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.TopicReader;
import dev.kmerge.api.Kmerge;
import dev.kmerge.testing.BrokerInternals;
import dev.kmerge.testing.Topologies;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A broker has ended one of the job's transactions, but has left out its marker in the output. */
class HangingTransactionIT extends BrokerBacked {
    enum Ending {
        ABORT,
        TIMEOUT,
        COMMIT
    }

    private void leaveHanging(Ending ending) {
        String id = job.name + "-" + UUID.randomUUID() + "-1";
        try (Producer<byte[], byte[]> producer = job.cluster.producer(
                Map.of("transactional.id", id, "transaction.timeout.ms", ending == Ending.TIMEOUT ? 2000 : 60_000))) {
            producer.initTransactions();
            producer.beginTransaction();
            job.cluster.await(
                    producer.send(new ProducerRecord<>(job.topics().repartitionTopic(), 0, null, new byte[] {1})));
            job.cluster.await(producer.send(new ProducerRecord<>(
                    job.topic("out"),
                    0,
                    null,
                    Topologies.encode(Topologies.schema(Topologies.READING + " zone:string"), "'a', 0, 'hanging'"))));
            BrokerInternals.leaveOutMarker(broker, id, new TopicPartition(job.topic("out"), 0));
            switch (ending) {
                case ABORT -> producer.abortTransaction();
                case COMMIT -> producer.commitTransaction();
                case TIMEOUT -> {}
            }
            TopicReader.awaitTransactions(job.cluster, job.topics().repartitionTopic());
        }
    }

    @BeforeEach
    void runOnce() {
        job.merge("on: station");
        job.send("stations", "'a', 'z'");
        job.run();
    }

    @ParameterizedTest
    @EnumSource(names = {"ABORT", "TIMEOUT"})
    void oneThatWasAbortedIsAbortedBeforeTheJobWrites(Ending ending) {
        leaveHanging(ending);
        job.send(Stream.of(job.record("readings", 0, null, null, "'a', 1")));
        job.run();
        assertThat(job.rows()).containsExactly("a 1 z");
    }

    @Test
    void aRunningJobFindsThatOfADeadCopy() {
        try (Kmerge _ = job.start()) {
            leaveHanging(Ending.ABORT);
            job.send(Stream.of(job.record("readings", 0, null, "a", "'a', 1")));
            TopicReader.awaitTransactions(job.cluster, job.topic("out"));
            OnBroker.until(() -> !job.rows().isEmpty());
        }
        assertThat(job.rows()).containsExactly("a 1 z");
    }

    @Test
    void oneThatWasCommittedStopsTheJobAndIsNamed() {
        leaveHanging(Ending.COMMIT);
        assertThat(job.command("run").failure(1))
                .contains(
                        "hangs in partition 0 of '" + job.topic("out") + "' from offset 0",
                        "It was committed",
                        "--start-offset 0");
    }
}
