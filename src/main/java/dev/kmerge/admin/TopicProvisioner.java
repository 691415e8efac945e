package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.kmerge.problem.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;

/** Makes sure that a job's topics exist, and suit it. */
public final class TopicProvisioner {
    private final Cluster cluster;
    private final JobTopics topics;

    public TopicProvisioner(Cluster cluster, JobTopics topics) {
        this.cluster = cluster;
        this.topics = topics;
    }

    /** Creates those of these topics of the job that do not exist. */
    public void create(List<String> names, int partitions) {
        Set<String> present = cluster.topics().describe(names).keySet();
        if (!present.containsAll(names)) {
            cluster.topics()
                    .createMissing(newTopics(
                            names.stream()
                                    .filter(name -> !present.contains(name))
                                    .toList(),
                            partitions));
        }
    }

    /** Fails where the cluster would not make these topics again. It checks no more once it finds a name taken. */
    public void requireCreatable(List<String> names, int partitions) {
        cluster.topics()
                .requireCreatable(newTopics(names, partitions).stream()
                        .map(topic -> TopicAdmin.renamed(topic, topic.name() + "-new"))
                        .toList());
    }

    private List<NewTopic> newTopics(List<String> names, int partitions) {
        TopicSettings settings =
                new TopicSettings(topics, cluster.topics().settingsOf(topics.sources()), cluster.properties());
        // Unless told otherwise, a topic that is made later is as safe as the job's first ones.
        Optional<Short> replicas = cluster.topics().find(topics.meta()).map(meta ->
                (short) meta.partitions().getFirst().replicas().size());
        return names.stream()
                .map(name -> cluster.topics().newTopic(name, topics.isSingle(name) ? 1 : partitions))
                .map(topic -> topic.replicationFactor() > 0
                        ? topic
                        : new NewTopic(topic.name(), Optional.of(topic.numPartitions()), replicas))
                .map(topic -> topic.configs(settings.of(topic.name())))
                .toList();
    }

    /** What the job's topics take now. Fails where one would lose the job's data. */
    Limits limits(int partitions) {
        Map<String, TopicDescription> found = cluster.topics().require(topics.made());
        Map<String, Map<String, String>> settings =
                cluster.topics().settingsOf(Sets.union(found.keySet(), Set.copyOf(topics.tables())));
        requireFit(partitions, found, settings);
        Function<String, TopicLimits> limitsOf = topic -> TopicLimits.of(requireNonNull(settings.get(topic)));
        List<TopicLimits> internal = topics.partitioned().stream().map(limitsOf).toList();
        String output = topics.job().output().topic();
        return new Limits(
                partitions,
                requireNonNull(found.get(output)).partitions().size(),
                limitsOf.apply(output),
                limitsOf.apply(topics.job().unmatched().topic()),
                internal.stream().mapToInt(TopicLimits::largestRecord).min().orElseThrow(),
                internal.stream()
                        .mapToLong(TopicLimits::tombstoneRetentionMs)
                        .min()
                        .orElseThrow(),
                Maps.toMap(topics.tables(), limitsOf::apply));
    }

    private void requireFit(
            int partitions, Map<String, TopicDescription> found, Map<String, Map<String, String>> settings) {
        List<String> misfits = new ArrayList<>();
        for (String topic : topics.internal()) {
            int count = requireNonNull(found.get(topic)).partitions().size();
            if (count != partitions && topics.partitioned().contains(topic)) {
                misfits.add("The topic '%s' has %d partitions, but needs %d, as the stream has."
                        .formatted(topic, count, partitions));
            }
            TopicSettings.vital(topics, topic).forEach((name, needed) -> {
                String value = requireNonNull(settings.get(topic)).getOrDefault(name, needed);
                if (!needed.equals(value)) {
                    misfits.add("The topic '%s' has %s=%s, but needs %s.".formatted(topic, name, value, needed));
                }
            });
        }
        if (!misfits.isEmpty()) {
            throw new Failure(String.join("\n", misfits));
        }
    }
}
