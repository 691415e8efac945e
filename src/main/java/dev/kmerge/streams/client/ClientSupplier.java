package dev.kmerge.streams.client;

import static java.util.Objects.requireNonNull;

import dev.kmerge.admin.BoundedConsumer;
import dev.kmerge.admin.JobTopics;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.streams.KafkaClientSupplier;

/** Gives Kafka Streams the clients that kmerge's guarantees and speed rest on. */
public final class ClientSupplier implements KafkaClientSupplier {
    private final JobTopics topics;
    private final ClusterHost host;
    private final OffsetRecovery recovery;
    private final Function<String, TransactionGuard> guards;
    private final Map<Object, UnbundlingProducer> producers = new ConcurrentHashMap<>();

    public ClientSupplier(
            JobTopics topics, ClusterHost host, OffsetRecovery recovery, Function<String, TransactionGuard> guards) {
        this.recovery = recovery;
        this.guards = guards;
        this.topics = topics;
        this.host = host;
    }

    @Override
    public Admin getAdmin(Map<String, Object> settings) {
        return Admin.create(settings);
    }

    @Override
    public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
        UnbundlingProducer producer =
                new UnbundlingProducer(settings, guards.apply(String.valueOf(settings.get("transactional.id"))));
        producers.put(requireNonNull(settings.get("client.id")), producer);
        return producer;
    }

    @Override
    public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
        return new GatedConsumer(settings, topics, host, recovery);
    }

    @Override
    public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
        return new BoundedConsumer(settings);
    }

    /** The global thread applies all that it polls before it polls again, so the position then is what is applied. */
    @Override
    public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
        return new BoundedConsumer(settings) {
            @Override
            public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                try {
                    assignment()
                            .forEach(partition -> host.broadcastApplied(partition, position(partition, Duration.ZERO)));
                } catch (org.apache.kafka.common.errors.TimeoutException notYetKnown) {
                    // The next poll tells.
                }
                return super.poll(timeout);
            }
        };
    }

    /** Completes when all rows sent so far are committed, or their tasks have been closed. */
    public CompletableFuture<Void> committed() {
        return CompletableFuture.allOf(
                producers.values().stream().map(UnbundlingProducer::outcome).toArray(CompletableFuture<?>[]::new));
    }
}
