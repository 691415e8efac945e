package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.kmerge.problem.Misuse;
import java.time.Duration;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The settings that a job's topics are made with. */
public final class TopicSettings {
    public static final Map<String, String> KEPT_FOR_EVER =
            Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1");

    private static final String LARGEST = "max.message.bytes";
    private static final String SEGMENT = "segment.bytes";
    private static final String BEFORE = "message.timestamp.before.max.ms";
    private static final String AFTER = "message.timestamp.after.max.ms";
    private static final String DIFFERENCE = "message.timestamp.difference.max.ms";
    /** What managed clusters commonly allow a record. */
    private static final long COMMON_CAP = 8 << 20;

    private static final long SEGMENT_BYTES = 64 << 20;

    private final JobTopics topics;
    private final Map<String, Map<String, String>> sources;
    private final Map<String, String> users = new HashMap<>();

    /**
     * @param sources the settings of each source topic
     * @param properties the user's; as in Kafka Streams, those under {@code topic.} are for the internal topics
     */
    TopicSettings(JobTopics topics, Map<String, Map<String, String>> sources, Map<String, String> properties) {
        this.topics = topics;
        this.sources = sources;
        Maps.filterKeys(properties, name -> name.startsWith("topic."))
                .forEach((name, value) -> users.put(name.substring("topic.".length()), value));
        Sets.intersection(users.keySet(), KEPT_FOR_EVER.keySet()).forEach(name -> {
            throw new Misuse("kmerge sets 'topic." + name + "' itself; leave it out of the Kafka properties.");
        });
    }

    /** The settings without which an internal topic would lose data. */
    static Map<String, String> vital(JobTopics topics, String topic) {
        return topics.queues().contains(topic) || topic.equals(topics.parked())
                ? KEPT_FOR_EVER
                : Map.of("cleanup.policy", "compact");
    }

    Map<String, String> of(String topic) {
        LongSummaryStatistics sizes = sources.values().stream()
                .mapToLong(source -> TopicLimits.of(source).largestRecord())
                .summaryStatistics();
        // A row of several sources that are all at their limits is too rare to ask more than a cluster may give.
        long joined = Math.min(sizes.getSum(), Math.max(COMMON_CAP, 2 * sizes.getMax()));
        Map<String, String> settings = new TreeMap<>(Map.of("cleanup.policy", "delete"));
        if (topic.equals(topics.job().output().topic())) {
            settings.putAll(timesOfRows());
            settings.put(LARGEST, size(joined));
        } else if (topic.equals(topics.job().unmatched().topic())) {
            settings.put("retention.ms", "" + Duration.ofDays(30).toMillis());
            settings.put(LARGEST, size(2 * Math.max(TopicLimits.USUAL_RECORD, sizes.getMax())));
        } else {
            settings.put(SEGMENT, "" + SEGMENT_BYTES); // Kafka frees and compacts only whole segments
            settings.put(LARGEST, size(Math.max(COMMON_CAP, 2 * sizes.getMax() + TopicLimits.USUAL_RECORD)));
            settings.putAll(users);
            settings.putAll(vital(topics, topic));
        }
        return settings;
    }

    private static String size(long bytes) {
        return "" + Math.min(bytes, SEGMENT_BYTES - (4 << 20)); // a segment must hold it
    }

    /** Rows keep their readings' timestamps, which are older by the time of the join. */
    private Map<String, String> timesOfRows() {
        Map<String, String> stream =
                requireNonNull(sources.get(topics.job().stream().topic()));
        Map<String, String> settings = new HashMap<>(Maps.filterKeys(stream, Set.of("retention.ms", AFTER)::contains));
        Stream.of(BEFORE, DIFFERENCE)
                .filter(stream::containsKey)
                .findFirst()
                .ifPresent(name -> settings.put(name, "" + Long.MAX_VALUE));
        if (!stream.getOrDefault("cleanup.policy", "delete").contains("delete")) {
            settings.put("retention.ms", "-1");
        }
        return settings;
    }

    /** What to ask of a cluster that has refused these settings; empty where the job can do without none of them. */
    static Optional<Map<String, String>> fallback(Map<String, String> refused) {
        Map<String, String> fewer = new HashMap<>(refused);
        Long largest = Longs.tryParse(refused.getOrDefault(LARGEST, ""));
        if (fewer.remove(SEGMENT) == null && !fewer.keySet().removeAll(Set.of(BEFORE, AFTER, DIFFERENCE))) {
            fewer.compute(LARGEST, (_, _) -> largest != null && largest > COMMON_CAP ? "" + COMMON_CAP : null);
        }
        return fewer.equals(refused) ? Optional.empty() : Optional.of(fewer);
    }
}
