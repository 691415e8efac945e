package dev.kmerge.streams.client;

import com.google.common.base.Stopwatch;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.HangingTransactions;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.StoredOffsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** What one stream thread's producer must do around its transactions, beyond what Kafka Streams asks of it. */
public final class TransactionGuard {
    /** Ending a transaction takes this long only where a broker was away. */
    private static final Duration OUTAGE = Duration.ofSeconds(1);

    private final JobTopics topics;
    private final Set<String> sources;
    private final Deployment deployment;
    private final HangingTransactions hanging;
    private final String transactionalId;
    private final Map<TopicPartition, Long> stored = new HashMap<>();
    private boolean mayLackMarkers;
    private Runnable sourceCheck = () -> {};

    public TransactionGuard(
            JobTopics topics, Deployment deployment, HangingTransactions hanging, String transactionalId) {
        this.topics = topics;
        sources = Set.copyOf(topics.sources());
        this.deployment = deployment;
        this.hanging = hanging;
        this.transactionalId = transactionalId;
    }

    /** The coordinator forgets how the producer's last transaction ended once it starts anew, so this looks first. */
    void init(Runnable initTransactions) {
        hanging.endBeforeWriting(transactionalId);
        initTransactions.run();
        mayLackMarkers = true;
    }

    void beforeBegin() {
        if (mayLackMarkers) {
            hanging.endBeforeWriting(transactionalId);
            mayLackMarkers = false;
        }
    }

    /** The records that keep the job's own copy of these offsets. */
    List<ProducerRecord<byte[], byte[]>> store(Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        boolean hasReadSources = false;
        for (Map.Entry<TopicPartition, OffsetAndMetadata> entry : offsets.entrySet()) {
            Long offset = entry.getValue().offset();
            if (!offset.equals(stored.put(entry.getKey(), offset))) {
                records.add(StoredOffsets.record(topics, entry.getKey(), offset));
                hasReadSources |= sources.contains(entry.getKey().topic());
            }
        }
        if (hasReadSources) {
            // A consumer reads on into a topic that was made again. The answer is not needed before the commit.
            sourceCheck = deployment.startVerifyingSources();
        }
        return records;
    }

    void commit(Runnable commitTransaction) {
        sourceCheck.run();
        sourceCheck = () -> {};
        Stopwatch time = Stopwatch.createStarted();
        mayLackMarkers = true;
        commitTransaction.run();
        mayLackMarkers = time.elapsed().compareTo(OUTAGE) > 0;
    }

    void beforeAbort() {
        stored.clear();
        mayLackMarkers = true;
    }
}
