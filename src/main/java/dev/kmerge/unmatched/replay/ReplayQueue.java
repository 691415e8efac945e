package dev.kmerge.unmatched.replay;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.HangingTransactions;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.pending.PendingRecordPack;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.letters.Letter;
import dev.kmerge.unmatched.letters.ReplayLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;

/**
 * Writes readings to the job's repartition topic, each in one transaction with the replay log entries of its letters.
 * All replays of a job share one transactional id, so opening a queue ends any other, and settles what that one left
 * open.
 */
final class ReplayQueue implements AutoCloseable {
    private static final int PACK_BYTES = 64 << 10;
    private static final int LARGEST_REQUEST = 64 << 20;
    private static final int READINGS_A_TRANSACTION = 20_000;
    private static final Duration LONGEST_TRANSACTION = Duration.ofSeconds(2);

    private final Producer<byte[], byte[]> producer;
    private final ReplayLog replayLog;
    private final HangingTransactions hanging;
    private final String transactionalId;
    private final String repartitionTopic;
    private final int partitions;
    private final Runnable onCommit;
    private final PendingRecordPack pack = new PendingRecordPack();
    private final Stopwatch open = Stopwatch.createUnstarted();
    private int partition;
    private int readings;

    ReplayQueue(Job job, Cluster cluster, ReplayLog replayLog, int partitions, Runnable onCommit) {
        JobTopics topics = new JobTopics(job);
        this.replayLog = replayLog;
        this.partitions = partitions;
        this.onCommit = onCommit;
        repartitionTopic = topics.repartitionTopic();
        hanging = new HangingTransactions(cluster, topics);
        transactionalId = topics.replayId();
        producer = cluster.producer(Map.of(
                "transactional.id",
                transactionalId,
                "enable.idempotence",
                true,
                "acks",
                "all",
                "max.request.size",
                LARGEST_REQUEST,
                "buffer.memory",
                LARGEST_REQUEST));
    }

    /** From here on the replay log is complete, and no other replay can add to it. */
    void takeOver() {
        hanging.endBeforeWriting(transactionalId);
        producer.initTransactions();
        hanging.endBeforeWriting(transactionalId);
        replayLog.catchUp(IsolationLevel.READ_UNCOMMITTED);
    }

    /** Whether a pack that ends with this reading fits the repartition topic. */
    static boolean fits(SourceRecord reading, Limits limits) {
        return PendingRecord.replayed(reading).size() + 2 * PACK_BYTES
                <= Math.min(limits.largestInternal(), LARGEST_REQUEST);
    }

    /** Whether the exception means that another replay has taken over. */
    static boolean isTakenOver(KafkaException thrown) {
        return Throwables.getCausalChain(thrown).stream()
                .anyMatch(cause -> cause instanceof ProducerFencedException
                        || cause instanceof InvalidProducerEpochException
                        || cause instanceof InvalidPidMappingException
                        || cause instanceof InvalidTxnStateException);
    }

    void add(SourceRecord reading, List<Letter> letters) {
        enter(letters);
        int home = reading.partition() % partitions;
        if (home != partition || pack.size() >= PACK_BYTES) {
            sendPack();
        }
        partition = home;
        pack.add(PendingRecord.replayed(reading));
    }

    /** Enters the letters of one reading in the replay log. */
    @SuppressWarnings("FutureReturnValueIgnored") // a failed send fails the commit
    void enter(List<Letter> letters) {
        if (readings++ == 0) {
            producer.beginTransaction();
            open.start();
        }
        for (Letter letter : letters) {
            producer.send(replayLog.entryFor(letter));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void sendPack() {
        if (pack.size() > 0) {
            producer.send(new ProducerRecord<>(repartitionTopic, partition, null, pack.take()));
        }
    }

    /** An open transaction holds up the job's own repartitioned readings, so each is kept short. */
    void commitIfDue() {
        if (readings >= READINGS_A_TRANSACTION || open.elapsed().compareTo(LONGEST_TRANSACTION) > 0) {
            commit();
        }
    }

    void commit() {
        if (readings > 0) {
            sendPack();
            producer.commitTransaction();
            readings = 0;
            open.reset();
            onCommit.run();
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(5));
    }
}
