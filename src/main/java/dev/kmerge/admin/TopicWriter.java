package dev.kmerge.admin;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes records outside any transaction. Once it is closed they are durable, or it has thrown. */
public final class TopicWriter implements AutoCloseable {
    private static final int LARGEST_REQUEST = 64 << 20;

    private final Cluster cluster;

    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private @Nullable Producer<byte[], byte[]> producer;

    public TopicWriter(Cluster cluster) {
        this.cluster = cluster;
    }

    public void write(ProducerRecord<byte[], byte[]> record) {
        if (failure.isDone()) {
            cluster.await(failure);
        }
        if (producer == null) {
            producer = cluster.producer(Map.of(
                    "acks",
                    "all",
                    "enable.idempotence",
                    true,
                    "max.request.size",
                    LARGEST_REQUEST,
                    "buffer.memory",
                    LARGEST_REQUEST));
        }
        var _ = producer.send(record, (_, thrown) -> {
            if (thrown != null) {
                failure.completeExceptionally(thrown);
            }
        });
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close();
        }
        failure.complete(null);
        cluster.await(failure);
    }
}
