package dev.kmerge.admin;

import dev.kmerge.spec.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names of a job's topics and stores. What is the job's own starts with its name and "-kmerge-". */
public record JobTopics(Job job) {
    public static final String HELD_STORE = "kmerge-held";
    public static final String ROWS_STORE = "kmerge-rows";

    public static String indexStore(int join) {
        return "kmerge-index-" + (join + 1);
    }

    public String prefix() {
        return job.name() + "-kmerge-";
    }

    /** The layout of the job's state, and the schemas of its stored rows. */
    public String meta() {
        return prefix() + "meta";
    }

    /** Packs of table changes, on their way to the task that knows each row's past. */
    public String changes() {
        return prefix() + "changes";
    }

    /** A join's table rows by join key. It is its store's changelog too. */
    public String index(int join) {
        return job.name() + "-" + indexStore(join);
    }

    /** Packs of readings, on their way to the task that has their key. */
    public String shuffle() {
        return prefix() + "shuffle";
    }

    /** Which dead letters have been replayed. */
    public String replayed() {
        return prefix() + "replayed";
    }

    public String changelog(String store) {
        return job.name() + "-" + store + "-changelog";
    }

    public List<String> indexes() {
        return IntStream.range(0, job.joins().size()).mapToObj(this::index).toList();
    }

    public List<String> tables() {
        return job.joins().stream().map(join -> join.table().topic()).distinct().toList();
    }

    /** The stream, then the tables. */
    public List<String> sources() {
        return Stream.concat(Stream.of(job.stream().topic()), tables().stream()).toList();
    }

    /** The internal topics that have as many partitions as the stream. */
    public List<String> partitioned() {
        return Stream.concat(
                        Stream.of(changes(), shuffle(), changelog(HELD_STORE), changelog(ROWS_STORE)),
                        indexes().stream())
                .toList();
    }

    /** Where a reset keeps the waiting readings while it works. */
    public String parked() {
        return prefix() + "parked";
    }

    /** The internal topics that a run needs. */
    public List<String> internal() {
        return Stream.concat(partitioned().stream(), Stream.of(meta(), replayed()))
                .toList();
    }

    /** All that a run creates where it is missing. */
    public List<String> made() {
        return Stream.concat(Stream.of(job.output().topic(), job.unmatched().topic()), internal().stream())
                .toList();
    }

    /** Whether a topic is made with one partition, instead of as many as the stream has. */
    public boolean isSingle(String topic) {
        return List.of(meta(), replayed(), parked()).contains(topic);
    }

    /** The settings that a topic is made with, before those that follow from the source topics' own. */
    public Map<String, String> settingsOf(String topic) {
        Map<String, String> settings = new TreeMap<>(Map.of("cleanup.policy", "delete"));
        if (topic.equals(job.unmatched().topic())) {
            settings.put("retention.ms", "" + Duration.ofDays(30).toMillis());
            settings.put("max.message.bytes", "" + (2 << 20));
        } else if (!topic.equals(job.output().topic())) {
            settings.put("segment.bytes", "" + (64 << 20));
            settings.put("max.message.bytes", "" + (8 << 20));
            // Nothing in a queue may expire unread; the job deletes what it has read.
            settings.putAll(
                    List.of(changes(), shuffle(), parked()).contains(topic)
                            ? Map.of("retention.ms", "-1", "retention.bytes", "-1")
                            : Map.of("cleanup.policy", "compact"));
        }
        return settings;
    }
}
