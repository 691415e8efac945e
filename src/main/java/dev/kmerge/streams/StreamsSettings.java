package dev.kmerge.streams;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.kmerge.admin.Limits;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;

/** The settings of Kafka Streams: kmerge's choices, the user's over them, and over all those that the rules need. */
final class StreamsSettings {
    private static final int LARGEST_BATCH = 512 << 10;
    private static final int PRODUCER_BYTES = 32 << 20;

    private StreamsSettings() {}

    static Properties of(Job job, Limits limits, Path stateDir, Map<String, String> users) {
        Map<String, Object> owned = Map.of(
                "application.id",
                job.name(),
                "state.dir",
                stateDir.toString(),
                // The gate loads the tables first; it lives in the consumer, which the newer protocol would bypass.
                "group.protocol",
                "classic",
                "max.task.idle.ms",
                -1,
                "topology.optimization",
                StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest");
        users.forEach((name, value) -> {
            Object needed = owned.get(name.replaceFirst("^(main\\.)?consumer\\.", ""));
            if (needed != null && !needed.toString().equals(value)) {
                throw new Misuse("kmerge sets '" + name + "' itself; leave it out of the Kafka properties.");
            }
        });
        Properties settings = new Properties();
        settings.putAll(usual(limits));
        settings.putAll(users);
        settings.putAll(owned);
        return settings;
    }

    /** How long live work may stay uncommitted. The user's own interval holds for it as for a backlog. */
    static Duration commitDelay(Map<String, String> users) {
        // Kafka Streams refuses an interval that is no number.
        Long millis =
                Longs.tryParse(users.getOrDefault("commit.interval.ms", "").strip());
        return millis == null ? CommitPace.LIVE : Duration.ofMillis(millis);
    }

    private static Map<String, Object> usual(Limits limits) {
        int smallest = Ints.min(limits.largestRow(), limits.largestLetter(), limits.largestInternal());
        int largest = Ints.max(limits.largestRow(), limits.largestLetter(), limits.largestInternal());
        Map<String, Object> usual = new HashMap<>();
        usual.put("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2);
        usual.put("num.stream.threads", Ints.min(Runtime.getRuntime().availableProcessors(), limits.partitions(), 8));
        usual.put("commit.interval.ms", CommitPace.BACKLOG.toMillis());
        usual.put("statestore.cache.max.bytes", 0);
        usual.put("rocksdb.config.setter", RocksSettings.class);
        usual.put("enable.transactional.statestores", true); // or a crash wipes the stores
        usual.put("task.timeout.ms", Long.MAX_VALUE / 2); // a broker that is away is waited for
        usual.put("enable.metrics.push", false);
        // Together these set how soon a dead copy's partitions run again.
        usual.put("session.timeout.ms", 8000);
        usual.put("heartbeat.interval.ms", 1000);
        // Also how long a rebalance waits for members that a restarted broker still lists, though they have gone.
        usual.put("max.poll.interval.ms", 60_000);
        usual.put("probing.rebalance.interval.ms", 60_000);
        usual.put("metadata.max.age.ms", 10_000); // how soon a table's new partitions are read
        usual.put("allow.auto.create.topics", false);
        usual.put("max.poll.records", 1000);
        usual.put("buffered.records.per.partition", 20_000);
        usual.put("fetch.max.bytes", 4 << 20); // larger responses outlive the young heap
        // Shorter costs an idle copy CPU; longer delays a partition that is resumed while a fetch is under way.
        usual.put("fetch.max.wait.ms", 300);
        usual.put("receive.buffer.bytes", -1);
        usual.put("send.buffer.bytes", -1);
        usual.put("linger.ms", 100); // a commit sends sooner
        usual.put(
                "batch.size",
                Ints.min(LARGEST_BATCH, smallest, Math.max(16 << 10, PRODUCER_BYTES / 4 / limits.partitions())));
        usual.put("max.request.size", largest);
        usual.put("buffer.memory", Math.max(PRODUCER_BYTES, 2L * largest));
        return usual;
    }
}
