package dev.kmerge.admin;

import dev.kmerge.spec.Job;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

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

    /** The job's own copy of its group's offsets. */
    public String offsets() {
        return prefix() + "offsets";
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
    public String repartitionTopic() {
        return prefix() + "shuffle";
    }

    /** Which dead letters have been replayed. */
    public String replayed() {
        return prefix() + "replayed";
    }

    /** The transactional id that all replays of the job share. */
    public String replayId() {
        return prefix() + "replay";
    }

    public String changelog(String store) {
        return job.name() + "-" + store + "-changelog";
    }

    public List<String> changelogs() {
        return List.of(changelog(HELD_STORE), changelog(ROWS_STORE));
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
        return Stream.of(queues(), changelogs(), indexes())
                .flatMap(List::stream)
                .toList();
    }

    /** Where a reset keeps the new state until the topics for it are made. */
    public String parked() {
        return prefix() + "parked";
    }

    /** The internal topics that a run needs. */
    public List<String> internal() {
        return Stream.concat(partitioned().stream(), Stream.of(meta(), offsets(), replayed()))
                .toList();
    }

    /** The internal topics that hold packs on their way, of which the job deletes what it has read. */
    public List<String> queues() {
        return List.of(changes(), repartitionTopic());
    }

    /** All that a run creates where it is missing. */
    public List<String> made() {
        return Stream.concat(Stream.of(job.output().topic(), job.unmatched().topic()), internal().stream())
                .toList();
    }

    /** Whether a topic is made with one partition, instead of as many as the stream has. */
    public boolean isSingle(String topic) {
        return List.of(meta(), offsets(), replayed(), parked()).contains(topic);
    }

    /** The topics that the job's consumer group reads. */
    public List<String> consumed() {
        return Stream.of(sources(), queues(), indexes()).flatMap(List::stream).toList();
    }

    /** As Java's producer places a key, so that readings which are keyed by their station stay where they are. */
    public static int partitionOf(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key)) % partitions;
    }
}
