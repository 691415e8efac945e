package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;

import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;

/** Makes sure that a job's topics exist, and suit it. */
final class Provision {
    private static final String LARGEST = "max.message.bytes";
    private static final List<String> VITAL = List.of("cleanup.policy", "retention.ms", "retention.bytes");

    private final Cluster cluster;
    private final JobTopics topics;
    private final Job job;

    Provision(Cluster cluster, JobTopics topics) {
        this.cluster = cluster;
        this.topics = topics;
        this.job = topics.job();
    }

    /** The source topics by name. Names all that are missing. */
    Map<String, TopicDescription> sources() {
        Map<String, TopicDescription> found = cluster.describe(topics.sources());
        List<String> missing = topics.sources().stream()
                .filter(topic -> !found.containsKey(topic))
                .map(topic -> cluster.missing(topic).getMessage())
                .toList();
        if (!missing.isEmpty()) {
            throw new Failure(String.join("\n", missing));
        }
        return found;
    }

    /** Creates what is missing, with the cluster's replication factor. */
    Limits complete(int partitions) {
        List<String> names = topics.made();
        create(names, partitions);
        Map<String, TopicDescription> found = cluster.describe(names);
        Map<String, Config> settings = cluster.settingsOf(names);
        requireFit(partitions, found, settings);
        ToIntFunction<String> largest = topic -> Cluster.largestRecord(requireNonNull(settings.get(topic)));
        return new Limits(
                partitions,
                requireNonNull(found.get(job.output().topic())).partitions().size(),
                largest.applyAsInt(job.output().topic()),
                largest.applyAsInt(job.unmatched().topic()),
                topics.partitioned().stream().mapToInt(largest).min().orElseThrow());
    }

    /** Creates those of the job's topics that do not exist. */
    void create(List<String> names, int partitions) {
        Set<String> present = cluster.describe(names).keySet();
        if (!present.containsAll(names)) {
            Map<String, Config> sources = cluster.settingsOf(topics.sources());
            cluster.createMissing(names.stream()
                    .filter(name -> !present.contains(name))
                    .map(name -> new NewTopic(
                                    name, Optional.of(topics.isSingle(name) ? 1 : partitions), Optional.empty())
                            .configs(settings(name, sources)))
                    .toList());
        }
    }

    private Map<String, String> settings(String topic, Map<String, Config> sources) {
        Map<String, String> settings = topics.settingsOf(topic);
        LongSummaryStatistics sizes =
                sources.values().stream().mapToLong(Cluster::largestRecord).summaryStatistics();
        long needed = sizes.getSum() + (1 << 20);
        if (topic.equals(job.unmatched().topic())) {
            needed = 2 * sizes.getMax();
        } else if (topic.equals(job.output().topic())) {
            needed = sizes.getSum();
            // Rows keep their readings' timestamps, so the output must accept and keep what the stream does.
            Config stream = requireNonNull(sources.get(job.stream().topic()));
            for (String name :
                    List.of("retention.ms", "message.timestamp.before.max.ms", "message.timestamp.after.max.ms")) {
                Optional.ofNullable(stream.get(name))
                        .map(ConfigEntry::value)
                        .ifPresent(value -> settings.put(name, value));
            }
            if (!stream.get("cleanup.policy").value().contains("delete")) {
                settings.put("retention.ms", "-1");
            }
        }
        long usual = Long.parseLong(settings.getOrDefault(LARGEST, "0"));
        settings.put(LARGEST, "" + Math.max(usual, Math.min(needed, 60 << 20))); // a segment must hold it
        return settings;
    }

    /** Topics that were made beforehand must be as kmerge would have made them, where data would be lost otherwise. */
    private void requireFit(int partitions, Map<String, TopicDescription> found, Map<String, Config> settings) {
        List<String> misfits = new ArrayList<>();
        for (String topic : topics.internal()) {
            int count = requireNonNull(found.get(topic)).partitions().size();
            if (count != partitions && topics.partitioned().contains(topic)) {
                misfits.add("The topic '%s' has %d partitions, but needs %d, as the stream has."
                        .formatted(topic, count, partitions));
            }
            topics.settingsOf(topic).forEach((name, needed) -> {
                String value = requireNonNull(settings.get(topic)).get(name).value();
                if (VITAL.contains(name) && !needed.equals(value)) {
                    misfits.add("The topic '%s' has %s=%s, but needs %s.".formatted(topic, name, value, needed));
                }
            });
        }
        if (!misfits.isEmpty()) {
            throw new Failure(String.join("\n", misfits));
        }
    }
}
