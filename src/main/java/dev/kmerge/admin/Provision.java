package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.AuthorizationException;

/** Makes sure that a job's topics exist, and suit it. */
final class Provision {
    private static final String LARGEST = "max.message.bytes";
    private static final int LEAST_INTERNAL_BYTES = 8 << 20;
    private static final Duration DEAD_LETTER_RETENTION = Duration.ofDays(30);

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
        List<NewTopic> wanted = wanted(partitions);
        List<String> names = wanted.stream().map(NewTopic::name).toList();
        Set<String> present = cluster.describe(names).keySet();
        List<NewTopic> missing =
                wanted.stream().filter(topic -> !present.contains(topic.name())).toList();
        if (!missing.isEmpty()) {
            create(missing);
        }
        Map<String, TopicDescription> found = cluster.describe(names);
        Map<String, Config> settings = cluster.settingsOf(names);
        requireFit(partitions, found, settings);
        ToIntFunction<String> largest = topic -> largestIn(requireNonNull(settings.get(topic)));
        return new Limits(
                partitions,
                requireNonNull(found.get(job.output().topic())).partitions().size(),
                largest.applyAsInt(job.output().topic()),
                largest.applyAsInt(job.unmatched().topic()),
                topics.partitioned().stream().mapToInt(largest).min().orElseThrow());
    }

    private void create(List<NewTopic> missing) {
        try {
            cluster.createMissing(missing);
        } catch (Failure e) {
            if (!(e.getCause() instanceof AuthorizationException)) {
                throw e;
            }
            throw new Failure(
                    "These topics do not exist, and this user may not create them: "
                            + missing.stream().map(NewTopic::name).collect(joining(", "))
                            + ". `kmerge check --print-topics` prints what to ask an administrator for.",
                    e);
        }
    }

    private List<NewTopic> wanted(int partitions) {
        Map<String, Config> sources = cluster.settingsOf(topics.sources());
        Config stream = requireNonNull(sources.get(job.stream().topic()));
        long largestRow =
                sources.values().stream().mapToLong(Provision::largestIn).sum();
        long largestSource =
                sources.values().stream().mapToLong(Provision::largestIn).max().orElseThrow();

        // Rows keep their readings' timestamps, so the output must accept and keep what the stream does.
        Map<String, String> output = new HashMap<>(Map.of(LARGEST, bytes(largestRow), "cleanup.policy", "delete"));
        for (String setting :
                List.of("retention.ms", "message.timestamp.before.max.ms", "message.timestamp.after.max.ms")) {
            Optional.ofNullable(stream.get(setting))
                    .map(ConfigEntry::value)
                    .ifPresent(value -> output.put(setting, value));
        }
        if (!stream.get("cleanup.policy").value().contains("delete")) {
            output.put("retention.ms", "-1");
        }
        List<NewTopic> wanted = new ArrayList<>();
        wanted.add(topic(job.output().topic(), partitions, output));
        wanted.add(topic(
                job.unmatched().topic(),
                partitions,
                Map.of(
                        LARGEST,
                        bytes(2 * largestSource),
                        "cleanup.policy",
                        "delete",
                        "retention.ms",
                        "" + DEAD_LETTER_RETENTION.toMillis())));
        for (String internal : topics.partitioned()) {
            Map<String, String> settings = topics.settingsOf(internal);
            settings.put(LARGEST, bytes(Math.max(LEAST_INTERNAL_BYTES, largestRow + (1 << 20))));
            wanted.add(topic(internal, partitions, settings));
        }
        Stream.of(topics.meta(), topics.replayed())
                .forEach(single -> wanted.add(topic(single, 1, topics.settingsOf(single))));
        return wanted;
    }

    /** Topics that were made beforehand must be as kmerge would have made them, where data would be lost otherwise. */
    private void requireFit(int partitions, Map<String, TopicDescription> found, Map<String, Config> settings) {
        List<String> misfits = new ArrayList<>();
        for (String topic : Iterables.concat(topics.partitioned(), List.of(topics.meta(), topics.replayed()))) {
            int count = requireNonNull(found.get(topic)).partitions().size();
            if (count != partitions && topics.partitioned().contains(topic)) {
                misfits.add("The topic '%s' has %d partitions, but needs %d, as the stream has."
                        .formatted(topic, count, partitions));
            }
            topics.settingsOf(topic).forEach((name, needed) -> {
                String value = requireNonNull(settings.get(topic)).get(name).value();
                if (!name.startsWith("segment.") && !needed.equals(value)) {
                    misfits.add("The topic '%s' has %s=%s, but needs %s.".formatted(topic, name, value, needed));
                }
            });
        }
        if (!misfits.isEmpty()) {
            throw new Failure(String.join("\n", misfits));
        }
    }

    private static NewTopic topic(String name, int partitions, Map<String, String> settings) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    private static int largestIn(Config settings) {
        return Integer.parseInt(settings.get(LARGEST).value());
    }

    /** A size that a segment of an internal topic can still hold. */
    private static String bytes(long size) {
        return Long.toString(Math.min(size, 60 << 20));
    }
}
