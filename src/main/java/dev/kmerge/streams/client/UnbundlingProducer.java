package dev.kmerge.streams.client;

import dev.kmerge.streams.topology.Bundle;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A stream thread's producer. It sends the records of each {@link Bundle}, and knows whether they are durable yet. */
final class UnbundlingProducer extends KafkaProducer<byte[], byte[]> {
    private final TransactionGuard guard;
    // Completes when the bundles sent so far are durable, or given up.
    private volatile CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);

    UnbundlingProducer(Map<String, Object> settings, TransactionGuard guard) {
        super(settings, new ByteArraySerializer(), new ByteArraySerializer());
        this.guard = guard;
    }

    @Override
    public Future<org.apache.kafka.clients.producer.RecordMetadata> send(
            ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        if (callback == null || !(record.headers().lastHeader(Bundle.KEY) instanceof Bundle.Outgoing bundle)) {
            // A changelog's record has the time of whatever caused it, which may be older than a broker takes.
            return super.send(
                    new ProducerRecord<>(
                            record.topic(), record.partition(), null, record.key(), record.value(), record.headers()),
                    callback);
        }
        if (outcome.isDone()) {
            outcome = new CompletableFuture<>();
        }
        // Kafka Streams needs to hear of every failure, but of a success only for its changelogs.
        Callback failures = (metadata, failure) -> {
            if (failure != null) {
                callback.onCompletion(metadata, failure);
            }
        };
        List<ProducerRecord<byte[], byte[]>> records = bundle.records();
        for (int i = 0; i < records.size() - 1; i++) {
            var _ = super.send(records.get(i), failures);
        }
        return super.send(records.get(records.size() - 1), failures);
    }

    CompletableFuture<Void> outcome() {
        return outcome;
    }

    @Override
    public void initTransactions() {
        guard.init(super::initTransactions);
    }

    @Override
    public void beginTransaction() {
        guard.beforeBegin();
        super.beginTransaction();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // a failed send fails the commit
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        guard.store(offsets).forEach(record -> super.send(record, null));
        super.sendOffsetsToTransaction(offsets, group);
    }

    @Override
    public void abortTransaction() {
        guard.beforeAbort();
        super.abortTransaction();
    }

    @Override
    public void commitTransaction() {
        guard.commit(super::commitTransaction);
        outcome.complete(null);
    }

    @Override
    public void close(Duration timeout) {
        outcome.complete(null);
        super.close(timeout);
    }
}
