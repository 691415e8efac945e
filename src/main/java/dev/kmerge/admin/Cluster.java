package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Nearest;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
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
        return create(() -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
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

    /** The topic as the cluster describes it; empty where it does not exist. */
    public Optional<TopicDescription> find(String topic) {
        return Optional.ofNullable(describe(List.of(topic)).get(topic));
    }

    /** Those of the topics that exist, by name. */
    public Map<String, TopicDescription> describe(Collection<String> topics) {
        Map<String, TopicDescription> found = new HashMap<>();
        admin().describeTopics(topics).topicNameValues().forEach((topic, description) -> {
            try {
                found.put(topic, await(description));
            } catch (Failure e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
        });
        return found;
    }

    /** The settings of topics that exist, by name. */
    public Map<String, Config> settingsOf(Collection<String> topics) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        return await(admin().describeConfigs(resources).all()).entrySet().stream()
                .collect(toMap(entry -> entry.getKey().name(), Map.Entry::getValue));
    }

    /** The most bytes that a record of this topic may take. */
    public int largestRecord(String topic) {
        return largestRecord(requireNonNull(settingsOf(List.of(topic)).get(topic)));
    }

    static int largestRecord(Config settings) {
        return Integer.parseInt(
                settings.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value());
    }

    /** The partitions of a topic that must exist. */
    public List<TopicPartition> partitions(String topic) {
        return partitionsOf(find(topic).orElseThrow(() -> missing(topic))).toList();
    }

    private static Stream<TopicPartition> partitionsOf(TopicDescription topic) {
        return topic.partitions().stream().map(partition -> new TopicPartition(topic.name(), partition.partition()));
    }

    public Failure missing(String topic) {
        List<String> topics =
                await(admin().listTopics().names()).stream().sorted().toList();
        String hint = Nearest.hint(topic, topics);
        return new Failure("The topic '" + topic + "' does not exist at " + address()
                + (hint.endsWith("?") ? "; " + Ascii.toLowerCase(hint.charAt(0)) + hint.substring(1) : "."));
    }

    /** Creates those of the topics that do not exist, and returns once all have leaders. */
    public void createMissing(Collection<NewTopic> topics) {
        for (KafkaFuture<Void> creation : admin().createTopics(topics).values().values()) {
            try {
                await(creation);
            } catch (Failure e) {
                if (!(e.getCause() instanceof TopicExistsException)) {
                    throw e;
                }
            }
        }
        List<String> names = topics.stream().map(NewTopic::name).toList();
        awaitTopics("have no leaders", () -> areServed(names));
    }

    /**
     * Metadata names a leader before that takes records. If it refuses a producer's first batch and takes the second,
     * the first is out of sequence for good, so the leaders themselves are asked.
     */
    private boolean areServed(List<String> topics) {
        Collection<TopicDescription> found = describe(topics).values();
        if (found.stream().filter(Cluster::hasLeaders).count() < topics.size()) {
            return false;
        }
        try {
            offsets(
                    found.stream().flatMap(Cluster::partitionsOf).toList(),
                    OffsetSpec.latest(),
                    IsolationLevel.READ_UNCOMMITTED);
            return true;
        } catch (Failure e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    /** Deletes those of the topics that exist, and returns once they are gone. */
    public void delete(Collection<String> topics) {
        await(admin().deleteTopics(describe(topics).keySet()).all());
        awaitTopics("are still there", () -> describe(topics).isEmpty());
    }

    private static void awaitTopics(String otherwise, BooleanSupplier isDone) {
        Stopwatch waited = Stopwatch.createStarted();
        while (!isDone.getAsBoolean()) {
            if (waited.elapsed().toMinutes() > 0) {
                throw new Failure("Kafka has accepted a change to topics, but after a minute they " + otherwise + ".");
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
    }

    private static boolean hasLeaders(TopicDescription topic) {
        return topic.partitions().stream()
                .allMatch(partition ->
                        partition.leader() != null && !partition.leader().isEmpty());
    }

    /** The offsets that {@code spec} asks for, as a reader with this isolation sees them; -1 where there is none. */
    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> wanted = partitions.stream().collect(toMap(partition -> partition, _ -> spec));
        return new HashMap<>(Maps.transformValues(
                await(admin().listOffsets(wanted, new ListOffsetsOptions(isolation))
                        .all()),
                ListOffsetsResult.ListOffsetsResultInfo::offset));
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
