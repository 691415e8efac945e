package dev.kmerge.streams;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A stream thread's producer. It sends the records of each {@link Bundle}, and knows whether they are durable yet. */
final class UnbundlingProducer extends KafkaProducer<byte[], byte[]> {
    private final boolean isTransactional;
    // Completes when the bundles sent so far are durable, or given up.
    private volatile CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);

    UnbundlingProducer(Map<String, Object> settings) {
        super(settings, new ByteArraySerializer(), new ByteArraySerializer());
        isTransactional = settings.containsKey("transactional.id");
    }

    @Override
    public Future<org.apache.kafka.clients.producer.RecordMetadata> send(
            ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        if (callback == null || !(record.headers().lastHeader(Bundle.KEY) instanceof Bundle.Outgoing bundle)) {
            return super.send(record, callback);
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
    public void flush() {
        super.flush();
        if (!isTransactional) {
            outcome.complete(null);
        }
    }

    @Override
    public void commitTransaction() {
        super.commitTransaction();
        outcome.complete(null);
    }

    @Override
    public void close(Duration timeout) {
        outcome.complete(null);
        super.close(timeout);
    }
}
