package dev.kmerge.admin;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The one place where clients get the user's Kafka settings, and where Kafka's failures become sentences. */
public final class Cluster implements AutoCloseable {
    /** How long a command waits for a first answer before it calls the broker unreachable, unless told. */
    private static final int FIRST_ANSWER_MS = 8000;

    private final Map<String, String> properties;
    private @Nullable Admin admin;

    /** The properties go by Kafka's own names, and hold at least {@code bootstrap.servers}. */
    public Cluster(Map<String, String> properties) {
        this.properties = Secrets.resolve(properties);
    }

    public Map<String, String> properties() {
        return properties;
    }

    public String address() {
        return String.valueOf(properties.get("bootstrap.servers"));
    }

    /** The shared admin client. The first call makes sure that a broker answers. */
    public synchronized Admin admin() {
        if (admin == null) {
            Admin made = create(() -> Admin.create(settings("admin.", Map.of(), Map.of())));
            try {
                Integer timeout = properties.containsKey("default.api.timeout.ms") ? null : FIRST_ANSWER_MS;
                await(made.describeCluster(new DescribeClusterOptions().timeoutMs(timeout))
                        .clusterId());
            } catch (Failure e) {
                made.close(Duration.ZERO);
                throw e;
            }
            admin = made;
        }
        return admin;
    }

    /** A consumer of committed records that belongs to no group and creates no topic. */
    public Consumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = settings(
                "consumer.",
                Map.of("max.poll.records", 10_000, "fetch.max.wait.ms", 100, "receive.buffer.bytes", -1),
                Map.of(
                        "isolation.level",
                        "read_committed",
                        "enable.auto.commit",
                        false,
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false));
        settings.remove("group.id");
        return create(() -> new BoundedConsumer(settings));
    }

    /** A producer with the user's settings, and {@code required} over them. */
    public Producer<byte[], byte[]> producer(Map<String, Object> required) {
        Map<String, Object> settings = settings(
                "producer.",
                Map.of("batch.size", 256 << 10, "linger.ms", 10, "max.request.size", 16 << 20, "send.buffer.bytes", -1),
                required);
        return create(() -> new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    /** As in Kafka Streams, a property under a client's prefix is for that client alone. */
    private Map<String, Object> settings(String prefix, Map<String, Object> usual, Map<String, Object> required) {
        Map<String, Object> settings = new HashMap<>(usual);
        settings.put("enable.metrics.push", false);
        settings.putAll(properties);
        properties.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                settings.put(name.substring(prefix.length()), value);
            }
        });
        settings.putAll(required);
        return settings;
    }

    private <T> T create(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException e) {
            throw explain(e);
        }
    }

    public TopicAdmin topics() {
        return new TopicAdmin(this);
    }

    /** The future's value, or a {@link Failure} whose cause is Kafka's exception. */
    public <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw explain(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Interrupted while waiting for Kafka.", e);
        }
    }

    /** As {@link #await}, but empty where the request fails with one of these. */
    @SafeVarargs
    public final <T> Optional<T> awaitUnless(Future<T> future, Class<? extends Throwable>... expected) {
        try {
            return Optional.ofNullable(await(future));
        } catch (Failure e) {
            for (Class<? extends Throwable> kind : expected) {
                if (kind.isInstance(e.getCause())) {
                    return Optional.empty();
                }
            }
            throw e;
        }
    }

    /** One sentence for an exception from a Kafka client. */
    public Failure explain(Throwable thrown) {
        for (Throwable cause : Throwables.getCausalChain(thrown)) {
            if (cause instanceof Failure failure) {
                return failure;
            } else if (cause instanceof TimeoutException) {
                return new Failure(
                        "No Kafka broker answers at " + address()
                                + "; check --bootstrap-server and, on a secured cluster, --command-config.",
                        cause);
            } else if (cause instanceof AuthenticationException) {
                return new Failure("Kafka at " + address() + " refused the connection: " + sentence(cause), cause);
            } else if (cause instanceof ApiException) {
                return new Failure("Kafka refused a request: " + sentence(cause), cause);
            }
        }
        Throwable root = Throwables.getRootCause(thrown);
        return new Failure("Cannot use Kafka at " + address() + ": " + sentence(root), root);
    }

    private String sentence(Throwable cause) {
        String said = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        String message = Secrets.hide(said, properties).strip();
        return message.endsWith(".") || message.endsWith(";") ? message : message + ".";
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
