package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import dev.kmerge.problem.Nearest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Describes, creates and deletes topics. */
public final class TopicAdmin {
    private static final String REPLICAS = "replication.factor";
    private static final Duration LONGEST_CHANGE = Duration.ofMinutes(1);

    private final Cluster cluster;

    TopicAdmin(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The topic as the cluster describes it; empty where it does not exist. */
    public Optional<TopicDescription> find(String topic) {
        return Optional.ofNullable(describe(List.of(topic)).get(topic));
    }

    /** Those of the topics that exist, by name. */
    public Map<String, TopicDescription> describe(Collection<String> topics) {
        return existing(cluster.admin().describeTopics(topics));
    }

    private Map<String, TopicDescription> existing(DescribeTopicsResult answers) {
        Map<String, TopicDescription> found = new HashMap<>();
        answers.topicNameValues()
                .forEach((topic, answer) -> cluster.awaitUnless(answer, UnknownTopicOrPartitionException.class)
                        .ifPresent(description -> found.put(topic, description)));
        return found;
    }

    /** The topics by name. Fails, naming all that do not exist. */
    public Map<String, TopicDescription> require(Collection<String> topics) {
        return startRequiring(topics).get();
    }

    /** Sends the request of {@link #require}, and returns what waits for its answer. */
    Supplier<Map<String, TopicDescription>> startRequiring(Collection<String> topics) {
        DescribeTopicsResult answers = cluster.admin().describeTopics(topics);
        return () -> {
            Map<String, TopicDescription> found = existing(answers);
            String missing = topics.stream()
                    .filter(topic -> !found.containsKey(topic))
                    .map(this::missing)
                    .collect(joining("\n"));
            if (!missing.isEmpty()) {
                throw new Failure(missing);
            }
            return found;
        };
    }

    private String missing(String topic) {
        String hint = Nearest.hint(topic, names());
        return "The topic '" + topic + "' does not exist at " + cluster.address()
                + (hint.endsWith("?") ? "; " + Ascii.toLowerCase(hint.charAt(0)) + hint.substring(1) : ".");
    }

    /** The names of all topics that the user may see, in order. */
    public List<String> names() {
        return cluster.await(cluster.admin().listTopics().names()).stream()
                .sorted()
                .toList();
    }

    /** The settings of topics that exist, by name. */
    public Map<String, Map<String, String>> settingsOf(Collection<String> topics) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Map<String, String>> settings = new HashMap<>();
        cluster.await(cluster.admin().describeConfigs(resources).all())
                .forEach((topic, config) -> settings.put(
                        topic.name(),
                        config.entries().stream()
                                .filter(entry -> entry.value() != null)
                                .collect(toMap(ConfigEntry::name, ConfigEntry::value))));
        return settings;
    }

    public TopicLimits limitsOf(String topic) {
        return TopicLimits.of(requireNonNull(settingsOf(List.of(topic)).get(topic)));
    }

    /** The partitions of a topic that must exist. */
    public List<TopicPartition> partitions(String topic) {
        return partitions(List.of(topic));
    }

    public List<TopicPartition> partitions(Collection<String> topics) {
        return partitionsOf(require(topics).values());
    }

    public static List<TopicPartition> partitionsOf(Collection<TopicDescription> topics) {
        return topics.stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                .toList();
    }

    /** A topic with the user's {@code replication.factor}, or else the cluster's. */
    public NewTopic newTopic(String name, int partitions) {
        String given = cluster.properties().getOrDefault(REPLICAS, "-1").strip();
        if (!given.matches("-1|[1-9]\\d{0,3}")) {
            throw new Misuse("'" + REPLICAS + "' takes a number from 1 up, or -1 for the cluster's own.");
        }
        return new NewTopic(
                name, Optional.of(partitions), Optional.of(Short.valueOf(given)).filter(count -> count > 0));
    }

    /** Creates those of the topics that do not exist, and returns once all have leaders. */
    public void createMissing(Collection<NewTopic> topics) {
        Set<NewTopic> left = new HashSet<>(topics);
        awaitChange("have no leaders", () -> {
            // Under ZooKeeper a topic that is still being deleted is said to exist, so the request is made again.
            List<NewTopic> absent = List.copyOf(left);
            left.clear();
            left.addAll(create(absent, false));
            return areServed(topics.stream().map(NewTopic::name).toList());
        });
    }

    /** Fails where the cluster would not create these topics. */
    void requireCreatable(Collection<NewTopic> topics) {
        create(topics, true);
    }

    /** Asks for less where the cluster refuses a topic's settings. Returns the topics that are said to exist. */
    private List<NewTopic> create(Collection<NewTopic> topics, boolean isTrial) {
        Map<String, KafkaFuture<Void>> answers = cluster.admin()
                .createTopics(topics, new CreateTopicsOptions().validateOnly(isTrial))
                .values();
        List<NewTopic> existing = new ArrayList<>();
        List<NewTopic> refused = new ArrayList<>();
        for (NewTopic topic : topics) {
            try {
                cluster.await(requireNonNull(answers.get(topic.name())));
            } catch (Failure e) {
                Optional<Map<String, String>> fewer =
                        TopicSettings.fallback(requireNonNullElse(topic.configs(), Map.of()));
                switch (e.getCause()) {
                    case TopicExistsException _ -> existing.add(topic);
                    case PolicyViolationException _, InvalidConfigurationException _, InvalidRequestException _
                    when fewer.isPresent() ->
                        refused.add(renamed(topic, topic.name()).configs(fewer.get()));
                    case null, default ->
                        throw new Failure(
                                "Cannot create the topic '" + topic.name() + "'. " + e.getMessage(),
                                requireNonNullElse(e.getCause(), e));
                }
            }
        }
        if (!refused.isEmpty()) {
            existing.addAll(create(refused, isTrial));
        }
        return existing;
    }

    static NewTopic renamed(NewTopic topic, String name) {
        return new NewTopic(name, topic.numPartitions(), topic.replicationFactor()).configs(topic.configs());
    }

    /**
     * Metadata names a leader before that takes records. If it refuses a producer's first batch and takes the second,
     * the first is out of sequence for good, so the leaders themselves are asked.
     */
    private boolean areServed(List<String> topics) {
        Collection<TopicDescription> found = describe(topics).values();
        if (found.stream().filter(TopicAdmin::hasLeaders).count() < topics.size()) {
            return false;
        }
        try {
            offsets(partitionsOf(found), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
            return true;
        } catch (Failure e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    private static boolean hasLeaders(TopicDescription topic) {
        return topic.partitions().stream()
                .allMatch(partition ->
                        partition.leader() != null && !partition.leader().isEmpty());
    }

    /** Deletes those of the topics that exist, and returns once they are gone. */
    public void delete(Collection<String> topics) {
        cluster.await(cluster.admin().deleteTopics(describe(topics).keySet()).all());
        awaitChange("are still there", () -> describe(topics).isEmpty());
    }

    private static void awaitChange(String otherwise, BooleanSupplier isDone) {
        Stopwatch waited = Stopwatch.createStarted();
        while (!isDone.getAsBoolean()) {
            if (waited.elapsed().compareTo(LONGEST_CHANGE) > 0) {
                throw new Failure("Kafka has accepted a change to topics, but after a minute they " + otherwise + ".");
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
    }

    /** The first offsets that these partitions still have. */
    public Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /**
     * Where these topics end now.
     *
     * @param isolation {@code READ_UNCOMMITTED} also counts what open transactions have written
     */
    public Map<TopicPartition, Long> ends(Collection<String> topics, IsolationLevel isolation) {
        return offsets(partitions(topics), OffsetSpec.latest(), isolation);
    }

    /** The offsets that {@code spec} asks for, as a reader with this isolation sees them; -1 where there is none. */
    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> wanted = Maps.toMap(partitions, _ -> spec);
        return new HashMap<>(Maps.transformValues(
                cluster.await(cluster.admin()
                        .listOffsets(wanted, new ListOffsetsOptions(isolation))
                        .all()),
                ListOffsetsResult.ListOffsetsResultInfo::offset));
    }
}
