package dev.kmerge.admin;

import dev.kmerge.spec.Job;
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

    /** The settings that each internal topic depends on. */
    public Map<String, String> settingsOf(String internal) {
        Map<String, String> settings = new TreeMap<>(Map.of("segment.bytes", "" + (64 << 20)));
        if (internal.equals(changes()) || internal.equals(shuffle())) {
            // Nothing may expire unread; the job deletes what it has read.
            settings.putAll(Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1"));
        } else {
            settings.put("cleanup.policy", "compact");
        }
        return settings;
    }
}
